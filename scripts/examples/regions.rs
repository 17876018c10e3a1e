//! Regions in Rust:
//!
//!     rustc -O regions.rs -L "$(pkg-config --variable=libdir detcount)"
//!     detcount run --regions -- ./regions

use std::ffi::CString;
use std::os::raw::c_char;

#[link(name = "detcount")]
extern "C" {
    fn detcount_begin(name: *const c_char);
    fn detcount_end(name: *const c_char);
}

fn region<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let name = CString::new(name).unwrap();
    unsafe { detcount_begin(name.as_ptr()) };
    let result = work();
    unsafe { detcount_end(name.as_ptr()) };
    result
}

fn main() {
    let size = std::env::args().count() << 20;
    let data = region("fill", || vec![b'x'; size]);
    // The compiler may move work out of a region unless the markers could see its memory.
    println!("{:p}", data.as_ptr());
    for _ in 0..3 {
        println!("{}", region("search", || data.contains(&b'y')));
    }
}

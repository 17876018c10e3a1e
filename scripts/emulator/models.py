"""Builds the kernel module in model/, and says how the guest loads it."""
import os
import shutil
import tempfile
from pathlib import Path

from . import locked, output_of
from .architecture import Architecture
from .packages import cache_folder, digest

SOURCES = Path(__file__).parent / "model"
# What an x86 guest says that it is. QEMU has no Alder Lake, so that has only its model number.
X86_CPUS = {"skylake": "Skylake-Client", "icelake": "Icelake-Server",
            "alderlake": "Skylake-Client,model=151", "zen": "EPYC-Milan"}
# The last general counter of the model's first PMU.
LAST_COUNTER = {"skylake": 3, "icelake": 7, "alderlake": 7, "zen": 5}


def module(architecture: Architecture, system: Path) -> Path:
    """The module for the kernel whose packages are unpacked in `system`."""
    headers = next(system.glob(f"usr/src/linux-headers-*-{architecture.name}"))
    common = next(system.glob("usr/src/linux-headers-*-common"))
    sources = [(file.name, file.read_bytes()) for file in sorted(SOURCES.iterdir())]
    built = cache_folder() / f"model-{digest(headers.name, sources)}.ko"
    if built.exists():
        return built
    with locked(cache_folder()), tempfile.TemporaryDirectory(dir=cache_folder()) as name:
        if not built.exists():
            shutil.copytree(SOURCES, name, dirs_exist_ok=True)
            # The headers' own Makefile looks for the common one in /usr/src.
            output_of("make", "-s", f"-j{len(os.sched_getaffinity(0))}", "-C", headers,
                      "-f", common / "Makefile", f"M={name}", "W=1",
                      f"CROSS_COMPILE={architecture.triplet}-", "CONFIG_DEBUG_INFO_BTF_MODULES=",
                      "modules", env={"PATH": os.environ["PATH"]})
            Path(name, "model_pmu.ko").rename(built)
    return built


def loader(model: str, watchdog: bool, dead_counter: bool) -> bytes:
    """A shell script. The watchdog's switch goes where Linux has its own."""
    return ("address=$(grep -m 1 ' perf_event_overflow$' /proc/kallsyms | cut -d ' ' -f 1)\n"
            f"insmod /job/model_pmu.ko model={model} overflow_address=0x$address "
            f"dead_counters={dead_counter << LAST_COUNTER[model]}\n"
            "mount --bind /sys/module/model_pmu/parameters/watchdog /proc/sys/kernel/nmi_watchdog\n"
            f"echo {watchdog:d} >/proc/sys/kernel/nmi_watchdog\n").encode()

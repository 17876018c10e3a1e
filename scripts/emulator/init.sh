#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process: runs /job/command, then sends what it left over the serial line.
/bin/busybox --install -s /bin
export PATH=/work:/usr/bin:/usr/libexec/detcount/workloads:/bin HOME=/work
mkdir -p /proc /sys /tmp /work /result
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
ln -s /bin/env /usr/bin/env
chmod 1777 /tmp /work
hostname guest
# If this fails the kernel stops, and the host shows the console.
[ ! -e /job/load-model ] || sh -e /job/load-model || exit
stty raw -echo
echo detcount-guest-listens

# Kept in files until the end, so that the serial line's interrupts disturb no measurement.
cd /work || exit
DETCOUNT_GUEST_PHASE=$(cat /job/phase)
export DETCOUNT_GUEST_PHASE
(await-phase && exec sh /job/command) </dev/null >>/result/stdout 2>>/result/stderr &
job=$!
# The host types a line when time is up.
(read -r _ </dev/console && touch /result/timed-out && kill -KILL "$job") &
wait "$job"
echo $? >/result/status
kill -KILL -1

cd / || exit
dmesg -n 1
xargs -0 tar -chf - result </job/fetch 2>/dev/null | gzip -1 >/job/archive
echo "detcount-guest-archive $(wc -c </job/archive)"
cat /job/archive
stty raw # returns once the line has drained
poweroff -f

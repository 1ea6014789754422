#!/bin/sh
# Runs --memory on real NUMA nodes, in an emulated guest with two: tests/numa_guest.sh BUILD_FOLDER KERNEL
# Needs qemu-system-x86, busybox-static, cpio and a kernel, such as the vmlinuz of Debian's linux-image-cloud-amd64.
set -eu
[ $# = 2 ] || { sed -n '2,3s/^# //p' "$0" >&2; exit 2; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root
make -s -C "$1" install DESTDIR="$root" >"$work/log" 2>&1 || { cat "$work/log" >&2; exit 1; }
aslcheck=$(find "$root" -path '*/bin/aslcheck')
mkdir -p "$root/proc" "$root/sys" "$root/dev"
cp "$(command -v busybox)" "$root/busybox"
source=$(dirname "$0")/programs/placement.c
cc -O2 -g -fopenmp "$source" -o "$root/placement"
"$aslcheck" instrument cc -O2 -g -fopenmp "$source" -o "$root/instrumented"
for library in $(ldd "$aslcheck" "$root/placement" | grep -o '/lib[^ ]*\.so[^ ]*' | sort -u); do
    cp -L --parents "$library" "$root"
done

cat >"$root/init" <<END
#!/busybox sh
/busybox mount -t proc proc /proc && /busybox mount -t sysfs sys /sys && /busybox mount -t devtmpfs dev /dev
echo 0 >/proc/sys/kernel/numa_balancing
export PATH=$(dirname "${aslcheck#"$root"}") OMP_PROC_BIND=spread
export LD_LIBRARY_PATH=$(dirname "$(find "$root" -name libaslcheck-hooks.so | sed "s|^$root||")")
for command in "placement globals" "placement healthy" "placement reverse" "instrumented globals"; do
    aslcheck record --memory -- /\$command >/dev/null
    remote=\$(aslcheck query profile.xml 'SUM(v.nr_remote_transfers WHERE s IN {t IN e.profile WITH t.nr_executions == 10},
        v IN s.sums.accessed_variables AND starts_with(v.var_name, "by_"))')
    aslcheck query profile.xml "\"result \$command: {e.system.nr_numa_nodes} nodes, remote \$remote, \"
        + \"{e.system.remote_access_time} {e.system.remote_access_time_source}\""
done
/busybox poweroff -f
END
chmod +x "$root/init"
(cd "$root" && find . | cpio --quiet -o -H newc) >"$work/initrd"

# Huge pages would move the edges of the halves by up to 2 MiB.
timeout 600 qemu-system-x86_64 -nographic -nic none -no-reboot -m 2G -smp 2,sockets=2 -kernel "$2" -initrd "$work/initrd" \
    -object memory-backend-ram,id=first,size=1G -numa node,memdev=first,cpus=0 \
    -object memory-backend-ram,id=second,size=1G -numa node,memdev=second,cpus=1 \
    -append "console=ttyS0 quiet panic=-1 transparent_hugepage=never" </dev/null | tr -d '\r' >"$work/console"
grep -ao 'result .*' "$work/console" || true

# Of the 2,621,440 lines that the ten sweeps fetch of an array, half are remote; none; and all.
for expected in "placement globals: 2 nodes, remote 1310720," "placement healthy: 2 nodes, remote 0," \
    "placement reverse: 2 nodes, remote 2621440," "instrumented globals: 2 nodes, remote 1310720,"; do
    grep -aq "result $expected" "$work/console" || { cat "$work/console"; echo "expected: $expected" >&2; exit 1; }
done
echo "passed"

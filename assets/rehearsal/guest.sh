#!/bin/bash
# Turns this process into a guest's PID 1. It gets DISK, LAYERS, HOSTS and CGROUPS from lib/rehearsal/machine/guest.ts.
set -euo pipefail

if [[ $# == 0 ]]; then
  # The kernel is the host's: a guest may not load a module into it, or set its clock.
  exec unshare --mount --pid --net --uts --ipc --fork --kill-child \
    setpriv --bounding-set=-sys_module,-sys_time,-sys_rawio bash "$0" "$(tty)"
elif [[ $# == 1 ]]; then
  # Only PID 1 goes in. In cgroup v2, a process that systemd cannot see or move would keep controllers from its units.
  for cgroup in $CGROUPS; do echo 0 >"$cgroup/cgroup.procs"; done
  exec unshare --cgroup bash "$0" "$1" inside
fi

console=$1
read -r outer_pid _ </proc/self/stat
cd "$DISK"
mkdir -p upper work root
mount -t overlay overlay -o "lowerdir=$LAYERS,upperdir=$DISK/upper,workdir=$DISK/work" root

# containerd cannot put overlays on an overlay.
for folder in containerd kubelet; do
  mkdir -p "root/var/lib/$folder"
  [[ -d $folder ]] || cp -a "root/var/lib/$folder" "$folder"
  mount --bind "$folder" "root/var/lib/$folder"
done
mount --bind -o ro "$HOSTS" root/etc/hosts

mount -t tmpfs -o mode=755 tmpfs root/run
mkdir -p root/run/systemd/resolve
cp root/etc/resolv.conf root/run/systemd/resolve/resolv.conf

mount -t tmpfs -o mode=755 tmpfs root/dev
mkdir -p root/dev/{pts,shm,disk/by-id}
for node in null:1:3 zero:1:5 full:1:7 random:1:8 urandom:1:9 tty:5:0 kmsg:1:3; do
  IFS=: read -r name major minor <<<"$node"
  mknod -m 666 "root/dev/$name" c "$major" "$minor"
done
mount -t devpts -o newinstance,ptmxmode=666 devpts root/dev/pts
ln -s pts/ptmx root/dev/ptmx
: >root/dev/console
mount --bind "$console" root/dev/console

# Of the kernel's settings, only those of the guest's own network are writable.
mount -t proc proc root/proc
mount --bind root/proc/sys/net root/proc/sys/net
mount --rbind root/proc/sys root/proc/sys
mount -o remount,bind,ro root/proc/sys
[[ ! -e root/proc/sysrq-trigger ]] || mount --bind -o ro root/proc/sysrq-trigger root/proc/sysrq-trigger
# Plain files stand for the settings that kubelet or the seed changes. They start at the kernel's defaults; that of
# max_user_watches grows with the memory, and this is its least.
for setting in vm/overcommit_memory=0 vm/panic_on_oom=0 kernel/panic=0 kernel/panic_on_oops=0 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000 \
  fs/inotify/max_user_instances=128 fs/inotify/max_user_watches=8192; do
  file=root/run/.${setting//\//.}
  echo "${setting#*=}" >"$file"
  mount --bind "$file" "root/proc/sys/${setting%=*}"
done

mount -t sysfs -o ro sysfs root/sys
if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
  mount -t cgroup2 cgroup2 root/sys/fs/cgroup
else
  mount -t tmpfs -o mode=755 tmpfs root/sys/fs/cgroup
  while read -r _ path type options _; do
    [[ $path == /sys/fs/cgroup/* ]] || continue
    mkdir "root$path"
    mount -t "$type" -o "$options" "$type" "root$path"
  done <<<"$(</proc/self/mounts)"
fi

# The network and the volumes are plugged in from outside.
echo "$outer_pid" >pid
until [[ -e go ]]; do sleep 0.02; done

cd root
mkdir -p .host
pivot_root . .host
umount --lazy /.host
mount --make-rshared /
exec env -i container=kubeseed /lib/systemd/systemd

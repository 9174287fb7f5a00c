#!/bin/sh
# enter-debian.sh SYSTEM PROJECT USER [NAME=VALUE...] COMMAND...
# For a mount namespace of its own, so that the mounts go when the command ends.
set -eu
system=$1 project=$2 user=$3
shift 3

mount --rbind /dev "$system/dev"
mount --rbind /proc "$system/proc"
mount --bind "$project" "$system/mnt"
exec chroot --userspec="$user" "$system" \
  env -i -C /mnt HOME=/mnt/.cache/home LANG=C.UTF-8 PATH=/usr/local/bin:/usr/bin:/bin "$@"

#!/bin/sh
# Prints all that a deploy could leave behind on a host.
find /etc /opt /var/lib /var/log \( -path /var/lib/systemd -o -path /var/lib/sudo -o -path /var/log/journal \) -prune \
    -o ! -name '*-' ! -name '.pwd.lock' -print | sort
cat /etc/passwd /etc/group /etc/fstab /var/log/brokerlab/notes.txt
findmnt -rno TARGET | grep -v '^/run/' | sort
pgrep -a java
systemctl list-units --all --no-legend 'brokerlab*'
for disk in /dev/disk/by-id/test-disk*; do
    [ -e "$disk" ] || continue
    blkid -p "$disk"
    cat "/sys/block/$(basename "$(readlink -f "$disk")")/queue/read_ahead_kb"
done
true

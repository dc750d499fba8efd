#!/bin/sh
# Usage: deadline FILE METADATA_URL
# Powers the machine off, which terminates it, once its deadline has passed. The instance's tag moves the
# deadline. FILE keeps the last one seen, so that a metadata service that does not answer cannot lift it.
set -u
file=$1
url=$2

ask() { curl --silent --fail --noproxy '*' --max-time 5 "$@"; }

if token=$(ask -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 60' "$url/api/token") &&
  tag=$(ask -H "X-aws-ec2-metadata-token: $token" "$url/meta-data/tags/instance/brokerlab-deadline") &&
  [ -n "$tag" ] && date -d "$tag" >/dev/null 2>&1; then
  deadline=$tag
  [ "$tag" = "$(cat "$file")" ] || { echo "$tag" >"$file.new" && mv "$file.new" "$file"; }
else
  deadline=$(cat "$file")
fi

if [ "$(date +%s)" -ge "$(date -d "$deadline" +%s || echo 0)" ]; then
  systemctl poweroff
fi

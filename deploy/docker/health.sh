#!/bin/bash
# Succeeds once the node serves clients. Starting a JVM for this would cost a second each time.
set -eu
exec 3<>"/dev/tcp/127.0.0.1/${ORRERY_HEALTH_PORT:-8081}"
printf 'GET /_health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3
read -r _ status _ <&3
[ "$status" = 200 ]

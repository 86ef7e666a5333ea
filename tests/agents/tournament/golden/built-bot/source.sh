#!/bin/sh
# It gives no order that counts, so its games end at once by forfeit.
while read -r line; do
  case $line in
    *'"type":"start"'*) echo '{"type": "ready"}' ;;
    *'"type":"turn"'*) echo '{"type": "order"}' ;;
  esac
done

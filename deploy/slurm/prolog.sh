#!/bin/sh
# For Slurm's Prolog=. It tests the cards that the job was given, and no others.
# shellcheck source=deploy/slurm/common.sh
. "${0%/*}/common.sh"

# Without this variable the job has no card, and assay would take them all.
case ${CUDA_VISIBLE_DEVICES:-} in '' | NoDevFiles) exit 0 ;; esac
# Slurm numbers the cards by their addresses, and CUDA does so only when told.
export CUDA_DEVICE_ORDER=PCI_BUS_ID

drain_if_unhealthy --health --expect-devices="$(echo "$CUDA_VISIBLE_DEVICES" | tr , '\n' | wc -l)"

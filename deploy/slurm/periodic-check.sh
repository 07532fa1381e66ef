#!/bin/sh
# For Slurm's HealthCheckProgram=. It only reads, so it is safe beside running jobs.
# shellcheck source=deploy/slurm/common.sh
. "${0%/*}/common.sh"

drain_if_unhealthy --health=passive ${ASSAY_CARDS:+--expect-devices="$ASSAY_CARDS"}

# shellcheck shell=sh
# What the prolog and the periodic check share. Your own settings go into site.sh, beside this file:
#
#   PATH=/opt/assay/bin:$PATH
#   ASSAY_CARDS=8                            how many cards the host has
#   ASSAY_FLAGS=--expect=/etc/good.json      more flags
#   ASSAY_METRICS=/var/lib/node-exporter     where the verdicts go for Prometheus

# Slurm gives its scripts no PATH.
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
export XDG_CACHE_HOME=/var/cache # and no home, in which assay would keep its compiled kernels
# shellcheck source=/dev/null
[ ! -f "${0%/*}/site.sh" ] || . "${0%/*}/site.sh"

# Only status 1 is the card's fault. A busy card, a full disk or a missing program drains nothing.
drain_if_unhealthy() {
  result=${ASSAY_METRICS:+$ASSAY_METRICS/assay-$(basename "$0" .sh)}
  # shellcheck disable=SC2086  # the flags are several words
  report=$(assay "$@" ${ASSAY_FLAGS:-} ${result:+--benchmark_out="$result.json"})
  status=$?
  verdict=$(printf '%s\n' "$report" | tail -n 1)
  [ -z "$result" ] || assay-compare export --to=prometheus "$result.json" -o "$result.prom"
  [ $status -eq 0 ] || logger -t assay "status $status: $verdict"
  [ $status -eq 1 ] || exit 0
  scontrol update NodeName="$SLURMD_NODENAME" State=DRAIN Reason="$verdict"
  exit 1
}

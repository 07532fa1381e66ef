# Alerts on what assay-compare export --to=prometheus writes.
groups:
  - name: assay
    rules:
      - alert: GpuUnhealthy
        expr: assay_device_health{verdict="unhealthy"} == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.model }} {{ $labels.device }} on {{ $labels.host }} is unhealthy"

      - alert: GpuMissingOrLinkFaulty
        expr: assay_health{verdict="unhealthy"} == 1 unless on (instance, check) assay_device_health{verdict="unhealthy"} == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} lacks a GPU, or has a faulty driver or link"

      # A busy card is unknown to --health for as long as its job lasts, so only the passive check counts.
      - alert: GpuCannotBeRead
        expr: assay_health{check="passive", verdict="unknown"} == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The GPUs of {{ $labels.instance }} have not been judged for an hour"

      - alert: GpuCheckHasStopped
        expr: time() - assay_run_timestamp_seconds{check="passive"} > 1800
        labels: {severity: warning}
        annotations:
          summary: "The periodic check of {{ $labels.instance }} has not run for half an hour"

      # Each run is too short to see a count rise, and a reset takes some counts back to zero.
      - alert: GpuMemoryIsWearing
        expr: increase(assay_device_errors{check="passive", counter=~"remapped_rows|retired_pages|bad_pages"}[7d]) > 1.5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.host }} has repaired its memory more than once in a week"

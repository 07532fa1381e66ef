rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 5m
tests:
  - name: a sick card is named once, and a sound one not at all
    interval: 5m
    input_series:
      - {series: 'assay_health{instance="n1", check="health", verdict="unhealthy"}', values: 0 1}
      - {series: 'assay_device_health{instance="n1", check="health", host="n1", model="H100", device="a", verdict="unhealthy"}', values: 0 1}
      - {series: 'assay_device_health{instance="n1", check="health", host="n1", model="H100", device="b", verdict="unhealthy"}', values: 0 0}
    alert_rule_test:
      - {eval_time: 0m, alertname: GpuUnhealthy}
      - {eval_time: 5m, alertname: GpuMissingOrLinkFaulty}
      - eval_time: 5m
        alertname: GpuUnhealthy
        exp_alerts:
          - exp_labels: {severity: critical, instance: n1, check: health, host: n1, model: H100, device: a, verdict: unhealthy}
            exp_annotations: {summary: H100 a on n1 is unhealthy}

  - name: a card that is gone has no series of its own
    interval: 5m
    input_series:
      - {series: 'assay_health{instance="n1", check="passive", verdict="unhealthy"}', values: 1}
    alert_rule_test:
      - eval_time: 0m
        alertname: GpuMissingOrLinkFaulty
        exp_alerts:
          - exp_labels: {severity: critical, instance: n1, check: passive, verdict: unhealthy}
            exp_annotations: {summary: "n1 lacks a GPU, or has a faulty driver or link"}

  - name: a busy card and an old prolog are no alarm, and a blind or stopped periodic check is
    interval: 5m
    input_series:
      - {series: 'assay_health{instance="busy", check="health", verdict="unknown"}', values: 1+0x20}
      - {series: 'assay_health{instance="blind", check="passive", verdict="unknown"}', values: 1+0x20}
      - {series: 'assay_run_timestamp_seconds{instance="busy", check="health"}', values: 0+0x20}
      - {series: 'assay_run_timestamp_seconds{instance="busy", check="passive"}', values: 0+300x20}
      - {series: 'assay_run_timestamp_seconds{instance="stopped", check="passive"}', values: 0+0x20}
    alert_rule_test:
      - {eval_time: 30m, alertname: GpuCannotBeRead}
      - eval_time: 70m
        alertname: GpuCannotBeRead
        exp_alerts:
          - exp_labels: {severity: warning, instance: blind, check: passive, verdict: unknown}
            exp_annotations: {summary: The GPUs of blind have not been judged for an hour}
      - eval_time: 70m
        alertname: GpuCheckHasStopped
        exp_alerts:
          - exp_labels: {severity: warning, instance: stopped, check: passive}
            exp_annotations: {summary: The periodic check of stopped has not run for half an hour}

  - name: old repairs and a single new one are no wear
    interval: 5m
    input_series:
      - {series: 'assay_device_errors{check="passive", host="n1", device="old", counter="remapped_rows"}', values: 9+0x20}
      - {series: 'assay_device_errors{check="passive", host="n1", device="once", counter="remapped_rows"}', values: 0+0x10 1+0x9}
      - {series: 'assay_device_errors{check="passive", host="n1", device="worn", counter="remapped_rows"}', values: 0+0x6 1+0x6 3+0x6}
    alert_rule_test:
      - eval_time: 100m
        alertname: GpuMemoryIsWearing
        exp_alerts:
          - exp_labels: {severity: warning, check: passive, host: n1, device: worn, counter: remapped_rows}
            exp_annotations: {summary: worn on n1 has repaired its memory more than once in a week}

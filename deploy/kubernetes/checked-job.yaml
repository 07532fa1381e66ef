# A job whose cards are checked before its work starts. Replace the two images with your own.
apiVersion: batch/v1
kind: Job
metadata:
  name: checked-job
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      initContainers:
        - name: check-cards
          image: assay # from deploy/Containerfile
          # Status 3 means that it could not judge, which is no reason to hold the work back.
          command:
            - sh
            - -c
            - assay --health --expect-devices="$CARDS"; status=$?; [ $status = 3 ] || exit $status
          env:
            - name: CARDS
              value: "1"
          # The kubelet passes an init container's cards on, so ask for as many as the work does.
          resources:
            limits:
              nvidia.com/gpu: 1
          terminationMessagePolicy: FallbackToLogsOnError # the verdict, in `kubectl describe pod`
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
      containers:
        - name: work
          image: your-work
          resources:
            limits:
              nvidia.com/gpu: 1

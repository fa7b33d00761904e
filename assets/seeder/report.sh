# shellcheck shell=bash
# Reports a boot that stalls before the agent runs.

# The agent reports most boots. This reports one that stalls before the agent runs, and needs nothing that can stall.
watch() {
  local step reason late attempt
  begin
  while sleep 1; do
    late=$((EPOCHSECONDS - $(<$run/started) - BOOT_SECONDS))
    if [[ ! -e $run/open ]]; then
      step=seed reason=$(<$run/reason)
      [[ -e $run/hopeless ]] || ((late >= 0)) || continue
    else
      # A NodeSeed has no agent. One that runs gets some seconds in which to report by itself.
      [[ $STACK && ! -e $run/reported ]] || return 0
      (($(systemctl show --value --property=NRestarts kubeseed-ready) > 3 || late > 10)) || continue
      step=agent reason="kubeseed-ready does not run: $(journalctl --boot --output=cat --quiet -n 1 -t node -t '(node)')"
    fi
    break
  done
  echo "kubeseed: BOOT FAILED at step $step: $reason"
  for ((attempt = 0; attempt < 60; attempt++)); do
    ! $self report $step "$reason" || return 0
    sleep 10
  done
}

# The agent records every other boot, but it is part of the seed.
record() {
  local id=$1 started body
  started=$(<$run/started)
  printf -v body '{"instance":"%s","revision":"%s","started":%s,"outcome":"failed","steps":[{"name":"seed","began":0}],"failure":{"step":"%s","reason":"%s","log":[]}}' \
    "$id" "${REVISION##*/}" "$started" "$2" "${3//[\"\\[:cntrl:]]/}"
  aws s3 '' --noproxy '*' -o /dev/null -X PUT --data-raw "$body" -H 'content-type: application/json' \
    -H "x-amz-content-sha256: $(printf %s "$body" | hash_of)" "$store/${nodes/nodes/boots}/$started-$id.json"
}

# CloudFormation shows a signal's ID and nothing else, so the first signal's ID is the reason. A group only counts
# the second. Whatever is not waiting for a signal refuses it, which is fine.
report() {
  local id resource unique file=${2%% *}
  log_in
  metadata instance-id
  id=$answer
  [[ ! $STACK ]] || (record "$id" "$1" "$2") || true
  file=${file:${#file} > 38 ? -38 : 0}
  for resource in $CREATION_WAIT $GROUP; do
    for unique in "$id $1 $file" "$id"; do
      aws cloudformation "${PROXY:+proxy=\"$PROXY\"}" -o /dev/null --retry 2 \
        -d "Action=SignalResource&Version=2010-05-15&Status=FAILURE&LogicalResourceId=$resource" \
        --data-urlencode "StackName=$STACK" --data-urlencode "UniqueId=${unique:0:64}" \
        "${AWS_ENDPOINT_URL:-https://cloudformation.$REGION.$URL_SUFFIX}"
    done
  done
}

#!/bin/bash
# Installs a node's revision from the store, and holds the gated units back until it has.
#
#   gate   write the units that do so, and start the seed; never blocks, since cloud-init is waiting
#   wait   block until the seed is installed; this is each gated unit's ExecStartPre
#   seed   try until everything is installed, then open the gate
#   try    one attempt at it
#   sync   fetch and install the live sets again
#   watch  report a boot that has stalled before the agent could
#   report tell the store and CloudFormation so
#
# Lines that hold only a comment are dropped on the way into user data.
set -euo pipefail
umask 022

self=/opt/kubeseed/seeder run=/run/kubeseed state=/var/lib/kubeseed
staging=$state/staging token='' login=''

begin() {
  [[ ! -e $run/started ]] || return 0
  mkdir -p $run
  note 'systemd has not brought the network online'
  echo "$EPOCHSECONDS" >$run/started
}

# Says why the gate is still shut, for watch to report.
note() {
  echo "$1" >$run/reason.$$
  mv $run/reason.$$ $run/reason
}

gate() {
  local unit units=/etc/systemd/system
  begin
  cat >$units/kubeseed-watch.service <<EOF
[Unit]
Description=Report a boot that stalls
DefaultDependencies=no
Conflicts=shutdown.target

[Service]
Restart=on-failure
RestartSec=1
StandardOutput=journal+console
ExecStart=$self watch
EOF
  cat >$units/kubeseed-seed.service <<EOF
[Unit]
Description=Install this node's files from the store
Wants=network-online.target kubeseed-watch.service
After=network-online.target
Before=cloud-final.service
StartLimitIntervalSec=0
[Service]
Type=oneshot
RemainAfterExit=yes
Restart=on-failure
RestartSec=1
StandardOutput=journal+console
ExecStart=$self seed
[Install]
WantedBy=multi-user.target
EOF
  # Requires= would come too late for a start job that is already queued. ExecStartPre= does not.
  for unit in $GATED_UNITS; do
    mkdir -p "$units/$unit.d"
    printf '[Service]\nTimeoutStartSec=infinity\nExecStartPre=+%s wait\n' $self >"$units/$unit.d/00-kubeseed-gate.conf"
  done
  systemctl --quiet --no-reload enable kubeseed-seed.service
  systemctl daemon-reload
  systemctl --no-block start kubeseed-seed.service
}

seed() {
  local pause=1 reason unit units
  begin
  note 'the files are still on their way'
  # Each attempt is a process of its own, because bash ignores set -e inside a condition.
  until reason=$($self try 2>&1); do
    note "${reason##*$'\n'}"
    echo "kubeseed: step seed will try again: $(<$run/reason)"
    sleep $pause
    ((pause > 5)) || pause=$((pause * 2))
  done

  mapfile -t units < <(while read -r type unit; do [[ $type != start ]] || echo "$unit"; done <"$index")
  note 'systemd is still loading and stopping units'
  systemctl daemon-reload
  for unit in "${units[@]}"; do
    until [[ $(systemctl show --value --property=LoadState "$unit") == loaded ]]; do
      reason=$(journalctl --boot --output=cat --priority=err --unit="$unit" --quiet)
      note "$unit cannot be loaded: ${reason%%$'\n'*}"
      : >$run/hopeless
      sleep 5
    done
  done
  # A unit that the image enabled is waiting at the gate under its old definition.
  if [[ ! -e $run/open ]] && ((${#units[@]})); then systemctl stop "${units[@]}"; fi
  : >$run/open
  ((${#units[@]} == 0)) || systemctl --no-block start "${units[@]}"
  echo "kubeseed: revision ${REVISION##*/} is installed"
}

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

fail() {
  echo "$*" >&2
  exit 1
}

# Sets answer to a line for each path. It starts few processes, since each curl costs more than its request.
metadata() {
  local imds=${AWS_EC2_METADATA_SERVICE_ENDPOINT:-http://169.254.169.254} ask=(curl -fsS --noproxy '*' -m 5)
  [[ $token ]] || token=$("${ask[@]}" -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 600' "${imds%/}/latest/api/token") ||
    fail 'the metadata service gives no token'
  answer=$("${ask[@]}" --fail-early -w '\n' -H @- "${@/#/${imds%/}/latest/meta-data/}" <<<"X-aws-ec2-metadata-token: $token") ||
    fail "the metadata service does not answer for $*"
}

# Sets login to curl's configuration for the instance's role.
log_in() {
  local name values=()
  [[ ! $login ]] || return 0
  metadata iam/security-credentials/
  metadata "iam/security-credentials/$answer"
  for name in AccessKeyId SecretAccessKey Token; do
    [[ $answer =~ \"$name\"\ *:\ *\"([^\"]+) ]] || fail 'the instance has no credentials yet'
    values+=("${BASH_REMATCH[1]}")
  done
  printf -v login 'user="%s:%s"\nheader="x-amz-security-token: %s"\n' "${values[@]}"
}

# curl, signed for a service. Its configuration goes on standard input, where no other process can read the keys.
aws() {
  printf %s "$login$2" |
    curl -K - -gs --connect-timeout 5 --speed-limit 1024 --speed-time 10 --aws-sigv4 "aws:amz:$REGION:$1" "${@:3}"
}

# download KEY FILE [KEY FILE]...
download() {
  local config='' file files=() results code n message
  while (($#)); do
    files+=("$2")
    file=${2//\\/\\\\}
    config+="url=\"$store/$1\""$'\n'"output=\"${file//\"/\\\"}\""$'\n'
    shift 2
  done
  log_in
  results=$(aws s3 "$config" --noproxy '*' -f --fail-early --parallel --parallel-max 8 --create-dirs \
    -H "x-amz-content-sha256: $(hash_of </dev/null)" -w '%{exitcode} %{urlnum} %{errormsg}\n') && return
  while read -r code n message; do
    [[ ${code:-0} == 0 ]] || fail "${files[n]#"$staging"} did not download: $message"
  done <<<"$results"
  exit 1
}

hash_of() {
  local sum
  sum=$(sha256sum)
  echo "${sum%% *}"
}

# Fills held[PATH] with the hash of each path that exists. Four lanes keep a cold disk and every core busy.
hash_all() {
  local path row lane list output lanes=() outputs=() n=0
  for path; do lanes[n++ % 4]+=$path$'\n'; done
  for lane in "${lanes[@]}"; do
    mapfile -t list <<<"${lane%$'\n'}"
    exec {output}< <(sha256sum -z -- "${list[@]}" 2>/dev/null)
    outputs+=("$output")
  done
  for output in "${outputs[@]}"; do
    while IFS= read -rd '' -u "$output" row; do held[${row:66}]=${row:0:64}; done
  done
}

is_revision() { [[ -f $1 && $(hash_of <"$1") == "${REVISION##*/}" ]]; }
is_live_set() { [[ -f $1 && $(head -n 1 "$1") == "checksum $(tail -n +2 "$1" | hash_of)" ]]; }

# Leaves a verified copy of an index in the cache. A reboot finds it there, and so needs no S3.
cache() {
  local key=$1 is_whole=$2 refresh=${3:-} copy=$cached/$1
  [[ ! $refresh ]] && $is_whole "$copy" && return
  download "$key" "$staging/$key"
  $is_whole "$staging/$key" || fail "/$key is corrupt: its checksum does not match"
  mkdir -p "${copy%/*}"
  mv "$staging/$key" "$copy"
}

# Makes the files of these indexes match them. Nothing is moved into place until all of it is verified.
install_files() {
  local type hash mode owner source path i at group list
  local hashes=() rights=() sources=() paths=() fetch=() staged=()
  local -A held=() held_rights=() by_rights=() by_folder=()
  while read -r type hash mode owner source path; do
    [[ $type == file || $type == inline ]] || continue
    hashes+=("$hash") rights+=("$owner $mode") sources+=("$source") paths+=("$path")
  done < <(cat "$@" </dev/null)

  hash_all "${paths[@]}"
  while read -rd '' owner mode path; do held_rights[$path]="$owner $mode"; done < <(stat -L --printf '%u:%g %04a %n\0' -- "${paths[@]}" 2>/dev/null)
  for i in "${!paths[@]}"; do
    at=${paths[i]}
    if [[ ${held[$at]:-} != "${hashes[i]}" ]]; then
      at=$staging$at
      staged[i]=$at
      by_folder[${paths[i]%/*}/]+=$at$'\n'
      if [[ ${sources[i]} == base64:* ]]; then
        [[ -d ${at%/*} ]] || mkdir -p "${at%/*}"
        base64 -d <<<"${sources[i]#base64:}" >"$at"
      else
        fetch+=("${sources[i]}" "$at")
      fi
    elif [[ ${held_rights[$at]:-} == "${rights[i]}" ]]; then
      continue
    fi
    by_rights[${rights[i]}]+=$at$'\n'
  done
  ((${#fetch[@]} == 0)) || download "${fetch[@]}"

  hash_all "${staged[@]}"
  for i in "${!staged[@]}"; do
    [[ ${held[${staged[i]}]:-} == "${hashes[i]}" ]] || fail "${paths[i]} is corrupt: its hash does not match"
  done

  # In batches, because a process for each file would take longer than the download.
  for group in "${!by_rights[@]}"; do
    mapfile -t list <<<"${by_rights[$group]%$'\n'}"
    chown "${group% *}" -- "${list[@]}"
    chmod "${group#* }" -- "${list[@]}"
  done
  ((${#staged[@]} == 0)) || mkdir -p "${!by_folder[@]}"
  for group in "${!by_folder[@]}"; do
    mapfile -t list <<<"${by_folder[$group]%$'\n'}"
    mv -fZt "$group" -- "${list[@]}"
  done
}

converge() {
  local refresh=$1 type key indexes=()
  rm -rf $staging
  install -dm 700 $staging $state/cache
  cache "$REVISION" is_revision
  [[ $refresh ]] || indexes+=("$index")
  while read -r type key; do
    [[ $type == live ]] || continue
    cache "$key" is_live_set "$refresh"
    indexes+=("$cached/$key")
  done <"$index"
  install_files "${indexes[@]}"
  rm -rf $staging
}

describe_node() {
  local id zone address
  metadata instance-id placement/availability-zone local-ipv4
  read -r id zone address <<<"${answer//$'\n'/ }"
  printf 'KUBESEED_%s\n' "INSTANCE_ID=$id" "ZONE=$zone" "ADDRESS=$address" "REGION=$REGION" \
    "URL_SUFFIX=$URL_SUFFIX" "STACK=$STACK" "CREATION_WAIT=$CREATION_WAIT" "GROUP=$GROUP" \
    "BUCKET=$BUCKET" "REVISION=${REVISION##*/}" "STARTED=$(<$run/started)" \
    "DEADLINE=$(($(<$run/started) + BOOT_SECONDS))" >$run/node.env
}

# The agent records every other boot, but it is part of the seed.
record() {
  local id=$1 started body key=${REVISION%/revisions/*}
  started=$(<$run/started)
  printf -v body '{"instance":"%s","revision":"%s","started":%s,"outcome":"failed","steps":[{"name":"seed","began":0}],"failure":{"step":"%s","reason":"%s","log":[]}}' \
    "$id" "${REVISION##*/}" "$started" "$2" "${3//[\"\\[:cntrl:]]/}"
  aws s3 '' --noproxy '*' -o /dev/null -X PUT --data-raw "$body" -H 'content-type: application/json' \
    -H "x-amz-content-sha256: $(printf %s "$body" | hash_of)" "$store/${key/nodes/boots}/$started-$id.json"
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

if [[ $1 == wait ]]; then
  until [[ -e $run/open ]]; do sleep 0.2; done
  exit
fi

declare BUCKET REGION URL_SUFFIX REVISION GATED_UNITS BOOT_SECONDS STACK CREATION_WAIT GROUP PROXY
# shellcheck source=/dev/null
source /etc/kubeseed/seed.env
store=https://$BUCKET.s3.$REGION.$URL_SUFFIX
[[ ! ${AWS_ENDPOINT_URL:-} ]] || store=${AWS_ENDPOINT_URL%/}/$BUCKET
cached=$state/cache/$BUCKET
index=$cached/$REVISION

case $1 in
  gate) gate ;;
  seed) seed ;;
  try) describe_node; converge '' ;;
  sync) converge refresh ;;
  watch) watch ;;
  report) report "$2" "$3" ;;
  *) fail "unknown command $1" ;;
esac

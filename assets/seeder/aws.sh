# shellcheck shell=bash
# Asks the metadata service and the store.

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
  # S3 does not multiplex, so curl need not wait for the first connection before it opens the others.
  results=$(aws s3 "$config" --noproxy '*' -f --fail-early --parallel --parallel-immediate --parallel-max 8 --create-dirs \
    -H "x-amz-content-sha256: $hash_of_nothing" -w '%{exitcode} %{urlnum} %{errormsg}\n') && return
  while read -r code n message; do
    [[ ${code:-0} == 0 ]] || fail "${files[n]#"$staging"} did not download: $message"
  done <<<"$results"
  exit 1
}

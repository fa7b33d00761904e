# shellcheck shell=bash
# Settles which revision the node runs, and moves it to another.

# A node that has booted before takes its last good revision, and so needs no S3. A baked image's is another instance's.
choose_revision() {
  local id=$1 owner='' digest=${REVISION##*/}
  if [[ $ASSIGNMENT ]]; then
    [[ ! -f $good ]] || read -r owner digest <$good
    if [[ $owner != "$id" ]]; then
      install -dm 700 $staging
      download "$ASSIGNMENT" "$staging/$ASSIGNMENT"
      [[ $(<"$staging/$ASSIGNMENT") =~ \"$SLOT\":\"([0-9a-f]{64})\" ]] || fail "/$ASSIGNMENT names no revision for $SLOT"
      digest=${BASH_REMATCH[1]}
    fi
  fi
  REVISION=$nodes/revisions/$digest
  echo "$digest" >$run/revision
}

boot() {
  local id zone address
  metadata instance-id placement/availability-zone local-ipv4
  read -r id zone address <<<"${answer//$'\n'/ }"
  choose_revision "$id"
  printf 'KUBESEED_%s\n' "INSTANCE_ID=$id" "ZONE=$zone" "ADDRESS=$address" "REGION=$REGION" \
    "URL_SUFFIX=$URL_SUFFIX" "STACK=$STACK" "CREATION_WAIT=$CREATION_WAIT" "GROUP=$GROUP" \
    "BUCKET=$BUCKET" "ASSIGNMENT=$ASSIGNMENT" "SLOT=$SLOT" "STARTED=$(<$run/started)" \
    "DEADLINE=$(($(<$run/started) + BOOT_SECONDS))" >$run/node.env
  converge install
  [[ ! $ASSIGNMENT ]] || write_durably $good <<<"$id ${REVISION##*/}"
}

# move_to stage|install DIGEST
move_to() {
  local type hash mode owner source path object running=$cached/$REVISION
  # The boot has verified these, and hashing every program again would take seconds.
  while read -r type hash mode owner source path; do
    [[ $source != */artifacts/* ]] || trusted["$path"]="$mode $owner $hash"
  done <"$running"

  REVISION=$nodes/revisions/$2
  [[ $1 == stage ]] || echo "$2" >$run/revision
  converge "$1"
  [[ $1 == stage && $running != "$cached/$REVISION" ]] || return 0
  # What earlier switches have left.
  read -r _ hash <$good
  for object in "$objects"/*; do
    grep -qsF "${object##*/}" "$running" "$cached/$REVISION" "$cached/$nodes/revisions/$hash" || rm -f "$object"
  done
}

# The installed revision becomes the one that the node boots.
keep() {
  local id
  read -r id _ <$good
  write_durably $good <<<"$id ${REVISION##*/}"
}

#!/bin/bash
# Installs a node's revision from the store, and holds the gated units back until it has.
#
#   gate   write the units that do so, and start the seed; never blocks, since cloud-init is waiting
#   wait   block until the seed is installed; this is each gated unit's ExecStartPre
#   seed   try until everything is installed, then open the gate
#   try    one attempt at it
#   sync   fetch and install the live sets again
#   stage  fetch another revision, and keep it beside the one that runs
#   switch install another revision's files, for as long as this boot lasts
#   keep   boot the installed revision from now on
#   watch  report a boot that has stalled before the agent could
#   report tell the store and CloudFormation so
#
# On the way into user data, each part takes the place of its line. Indentation is dropped, even in a here-document, and
# so are lines that are blank or hold only a comment.
# A node keeps the seeder that it was launched with, so later agents have to work with these commands as they are.
set -euo pipefail
umask 022

self=/opt/kubeseed/seeder run=/run/kubeseed state=/var/lib/kubeseed
staging=$state/staging objects=$state/objects originals=$state/originals installed=$state/installed good=$state/good
hash_of_nothing=e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
token='' login=''
declare -A trusted=()

source assets/seeder/gate.sh
source assets/seeder/aws.sh
source assets/seeder/files.sh
source assets/seeder/revision.sh
source assets/seeder/report.sh

if [[ $1 == wait ]]; then
  until [[ -e $run/open ]]; do sleep 0.2; done
  exit
fi

declare BUCKET REGION URL_SUFFIX REVISION ASSIGNMENT SLOT GATED_UNITS BOOT_SECONDS STACK CREATION_WAIT GROUP PROXY
# shellcheck source=/dev/null
source /etc/kubeseed/seed.env
store=https://$BUCKET.s3.$REGION.$URL_SUFFIX
[[ ! ${AWS_ENDPOINT_URL:-} ]] || store=${AWS_ENDPOINT_URL%/}/$BUCKET
cached=$state/cache/$BUCKET
# User data names either a revision or an assignment, and both lie in a folder of this kind of node's.
nodes=$REVISION$ASSIGNMENT
nodes=${nodes%/*/*}
[[ ! $ASSIGNMENT || ! -s $run/revision ]] || REVISION=$nodes/revisions/$(<$run/revision)

case $1 in
  gate) gate ;;
  seed) seed ;;
  try) boot ;;
  sync) converge sync ;;
  stage) move_to stage "$2" ;;
  switch) move_to install "$2" ;;
  keep) keep ;;
  watch) watch ;;
  report) report "$2" "$3" ;;
  *) fail "unknown command $1" ;;
esac

# shellcheck shell=bash
# Holds the gated units back until the seed is installed.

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
  # The seed needs only the network and the disks, so it runs while systemd starts the rest of the base system.
  cat >$units/kubeseed-seed.service <<EOF
[Unit]
Description=Install this node's files from the store
DefaultDependencies=no
Wants=network-online.target kubeseed-watch.service
After=network-online.target local-fs.target systemd-tmpfiles-setup.service
Before=cloud-final.service shutdown.target
Conflicts=shutdown.target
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

are_loaded() {
  local states
  states=$(systemctl show --value --property=LoadState "$@") && [[ $states && ! ${states//loaded} =~ [a-z] ]]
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

  REVISION=$nodes/revisions/$(<$run/revision)
  mapfile -t units < <(while read -r type unit; do [[ $type != start ]] || echo "$unit"; done <"$cached/$REVISION")
  note 'systemd is still loading and stopping units'
  systemctl daemon-reload
  ((${#units[@]} == 0)) || are_loaded "${units[@]}" || for unit in "${units[@]}"; do
    until are_loaded "$unit"; do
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

# shellcheck shell=bash
# Makes the node's files match a revision.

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

is_revision() { [[ -f $1 && $(sha256sum <"$1") == "${REVISION##*/}  -" ]]; }

# The first line of a live set holds the checksum of the rest.
is_live_set() {
  local first
  [[ -f $1 ]] && { read -r first && [[ "$first  -" == "checksum $(sha256sum)" ]]; } <"$1"
}

# cache TEST REFRESH KEY...: leaves a verified copy of each index in the cache. A reboot finds it there, and so needs no S3.
cache() {
  local is_whole=$1 refresh=$2 key missing=() fetch=()
  for key in "${@:3}"; do
    [[ ! $refresh ]] && $is_whole "$cached/$key" && continue
    missing+=("$key") fetch+=("$key" "$staging/$key")
  done
  ((${#fetch[@]} == 0)) || download "${fetch[@]}"
  for key in "${missing[@]}"; do
    $is_whole "$staging/$key" || fail "/$key is corrupt: its checksum does not match"
    [[ -d $cached/${key%/*} ]] || mkdir -p "$cached/${key%/*}"
    mv "$staging/$key" "$cached/$key"
  done
}

# Fills the lists with the entries of these indexes that may need work, and wanted with every path. Of two entries for
# one path, the first counts.
read_entries() {
  local type hash mode owner source path
  while read -r type hash mode owner source path; do
    [[ ($type == file || $type == inline) && ! ${wanted[$path]:-} ]] || continue
    wanted[$path]="$mode $owner $hash"
    [[ $job$type != syncfile && ${trusted[$path]:-} != "${wanted[$path]}" ]] || continue
    hashes+=("$hash") rights+=("$owner $mode") sources+=("$source") paths+=("$path")
  done < <(cat "$@" </dev/null)

  [[ -f $installed ]] || return 0
  while IFS= read -r path; do
    known[$path]=1
    [[ ${wanted[$path]:-} ]] || dropped+=("$path")
  done <$installed
}

# Leaves a verified copy in the staging folder of each file that differs.
gather() {
  local i at owner mode path fetch=()
  local -A held_rights=()
  hash_all "${paths[@]}" "${dropped[@]}"
  while read -rd '' owner mode path; do held_rights[$path]="$owner $mode"; done < <(stat -L --printf '%u:%g %04a %n\0' -- "${paths[@]}" 2>/dev/null)
  for i in "${!paths[@]}"; do
    at=${paths[i]}
    if [[ ${held[$at]:-} != "${hashes[i]}" ]]; then
      at=$staging$at
      staged[i]=$at
      if [[ ${sources[i]} == base64:* ]]; then
        [[ -d ${at%/*} ]] || mkdir -p "${at%/*}"
        base64 -d <<<"${sources[i]#base64:}" >"$at"
      elif [[ -f $objects/${hashes[i]} ]]; then
        install -D "$objects/${hashes[i]}" "$at"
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
    [[ ${held[${staged[i]}]:-} != "${hashes[i]}" ]] || continue
    rm -f "$objects/${hashes[i]}"
    fail "${paths[i]} is corrupt: its hash does not match"
  done
}

# Keeps what a switch will bring and what it will take away, so that it can go either way without the store. Prints
# where each of the revision's files lies now.
set_aside() {
  local i path source going=("${dropped[@]}")
  for i in "${!staged[@]}"; do
    mv -f "${staged[i]}" "$objects/${hashes[i]}"
    going+=("${paths[i]}")
  done
  for path in "${going[@]}"; do
    [[ ${held[$path]:-} && ! -f $objects/${held[$path]:-} ]] || continue
    ln -L "$path" "$objects/${held[$path]}" 2>/dev/null || cp "$path" "$objects/${held[$path]}"
  done
  sync -f $objects
  for path in "${!wanted[@]}"; do
    source=$objects/${wanted[$path]##* }
    [[ -f $source ]] || source=-
    echo "${wanted[$path]% *} $source $path"
  done
}

# Moves the staged files into place, and removes what the revision has dropped.
place() {
  local i path group list
  local -A by_folder=()
  for i in "${!staged[@]}"; do
    path=${paths[i]}
    by_folder[${path%/*}/]+=${staged[i]}$'\n'
    # The image's own file comes back if a later revision drops ours.
    [[ ${known[$path]:-} || ! ${held[$path]:-} ]] || cp -a --parents "$path" $originals
  done
  # Before any is moved, so that a boot after a power cut knows what to remove.
  printf '%s\n' "${!wanted[@]}" "${dropped[@]}" | write_durably $installed

  # In batches, because a process for each file would take longer than the download.
  for group in "${!by_rights[@]}"; do
    mapfile -t list <<<"${by_rights[$group]%$'\n'}"
    chown "${group% *}" -- "${list[@]}"
    chmod "${group#* }" -- "${list[@]}"
  done
  for path in "${dropped[@]}"; do
    rm -f -- "$path"
    [[ ! -e $originals$path ]] || cp -a "$originals$path" "$path"
  done
  ((${#staged[@]} == 0)) || mkdir -p "${!by_folder[@]}"
  for group in "${!by_folder[@]}"; do
    mapfile -t list <<<"${by_folder[$group]%$'\n'}"
    mv -fZt "$group" -- "${list[@]}"
  done
  ((${#dropped[@]} == 0)) || { sync && printf '%s\n' "${!wanted[@]}" | write_durably $installed; }
}

# write_durably FILE: a power cut leaves either the old content or all of standard input.
write_durably() {
  sed '/^$/d' >"$1.new"
  sync "$1.new"
  mv "$1.new" "$1"
  sync "${1%/*}"
}

# converge install|sync|stage. Nothing is moved into place until all of it is verified.
converge() {
  local job=$1 type key refresh=refresh live=()
  local hashes=() rights=() sources=() paths=() staged=() dropped=()
  local -A wanted=() known=() held=() by_rights=()
  [[ $job != install ]] || refresh=''
  rm -rf $staging
  install -dm 700 $staging $state/cache $objects $originals
  cache is_revision '' "$REVISION"
  while read -r type key; do [[ $type != live ]] || live+=("$key"); done <"$cached/$REVISION"
  cache is_live_set "$refresh" "${live[@]}"

  read_entries "$cached/$REVISION" "${live[@]/#/$cached/}"
  gather
  if [[ $job == stage ]]; then set_aside; else place; fi
  rm -rf $staging
}

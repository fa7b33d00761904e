#!/bin/sh
# Stands in for Flannel's CNI plugin. Like that one, it leaves the work to the bridge plugin, once flanneld has run.
exec /opt/cni/bin/bridge </run/flannel/bridge.json

# Run by init.sh, inside the guest. The chart keeps its failure policy, Ignore, so a request that
# no replica answers shows as one that is admitted.
say() { echo "@@ $(cut -d. -f1 /proc/uptime)s $*"; }
chart() {
    helm "$1" poollint /chart --namespace poollint --wait=legacy --timeout 20m \
        --set image.repository=localhost/poollint,image.tag=node,image.pullPolicy=Never "${@:2}"
}
pods() { kubectl --namespace poollint get pods --output name; }
has_two_pods() { [ "$(pods | wc -l)" = 2 ] && kubectl --namespace poollint wait pods --all --for condition=Ready --timeout 10s; }
scale() {
    api /apis/apps/v1/namespaces/default/deployments/api/scale --request PATCH --write-out '%{http_code}\n' \
        --header 'Content-Type: application/merge-patch+json' --data "{\"spec\": {\"replicas\": $1}}" --output answer
}
# Asks for too much, over and over, while a command replaces pods. None of it may get in.
under_load() {
    rm -f done
    (until [ -e done ]; do scale 8; sleep 0.2; done >statuses) &
    local load=$!
    "$@"
    until has_two_pods; do sleep 5; done
    touch done && wait $load
    say "statuses: $(sort statuses | uniq -c | xargs)"
    grep -q 403 statuses
    if grep -qv -e 403 -e 503 statuses; then return 1; fi
}

chart install --create-namespace
say "both pods are ready"

kubectl apply --filename /fleet.yaml
[ "$(scale 7)" = 200 ]
[ "$(scale 8)" = 403 ]
grep 'largest replicas that would be admitted is 7' answer
say "denied through the Service"

first=$(pods)
under_load chart upgrade --set podAnnotations.upgraded=yes
[ -z "$(pods | grep -Fx "$first")" ]
say "upgraded with no request unchecked"

under_load kubectl --namespace poollint delete "$(pods | head -n 1)"
say "a pod was replaced with no request unchecked"

leases() { kubectl --namespace poollint get leases --output name; }
[ -n "$(leases)" ]
helm uninstall poollint --namespace poollint
for _ in $(seq 60); do [ -n "$(pods; leases)" ] || break; sleep 5; done
[ -z "$(pods; leases)" ]
[ "$(scale 8)" = 200 ]
say "uninstalled, and passed"

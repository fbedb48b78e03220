package acl

import (
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

// A bench edits a global ACL list on the simulator, and keeps what a resource would keep in its state.
type bench struct {
	t      *testing.T
	sim    *simulator.Server
	client *api.Client
	listID string
	blocks []block
	ids    map[string]bool
	stored storedRules
}

func newBench(t *testing.T) *bench {
	sim := simulator.New(simulator.Options{})
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	key, secret := sim.AdminKeys()
	client, err := api.New(api.Config{
		URL: server.URL + "/client/api", APIKey: key, SecretKey: secret, RequestTimeout: time.Minute,
	})
	require.NoError(t, err)
	return (&bench{t: t, sim: sim, client: client}).withNewList()
}

func (b *bench) withNewList() *bench {
	id := b.do("createNetworkACLList", api.Params{"name": "bench"})
	return &bench{t: b.t, sim: b.sim, client: b.client, listID: id, ids: map[string]bool{}}
}

func (b *bench) do(command string, params api.Params) (id string) {
	job, err := b.client.Start(b.t.Context(), api.Command(command, params))
	require.NoError(b.t, err)
	_, err = job.Wait(b.t.Context())
	require.NoError(b.t, err)
	return job.ObjectID
}

// addClusterRule does what the Kubernetes service does.
func (b *bench) addClusterRule(port string) {
	id := b.do("createNetworkACL", api.Params{"aclid": b.listID, "protocol": "TCP", "startport": port})
	b.do("moveNetworkAclItem", api.Params{"id": id, "nextaclruleid": b.listing().sorted()[0].id})
	b.refresh(b.blocks)
}

func (b *bench) listing() *listing {
	l, err := readListing(b.t.Context(), b.client, b.listID, "")
	require.NoError(b.t, err)
	return l
}

func (b *bench) refresh(known []block) *listing {
	l := b.listing()
	b.blocks, b.stored.order = l.describe(known, b.ids, false)
	b.stored.rules, b.stored.clusterRules = rulesOf(b.blocks), len(l.cluster)
	return l
}

func (b *bench) settled(blocks []block) bool {
	return b.stored.settled(rulesOf(blocks))
}

// apply returns the finished edit and its writes, without "NetworkACL" and the like in their names.
func (b *bench) apply(blocks []block) (*edit, string, error) {
	e := &edit{listing: b.listing(), client: b.client, wanted: rulesOf(blocks), mine: b.ids}
	b.sim.ResetRequests()
	err := e.run(b.t.Context(), false)
	var writes []string
	for _, request := range b.sim.Requests() {
		if verb, _, _ := strings.Cut(request.Command, "Network"); !simulator.IsRead(request.Command) {
			writes = append(writes, verb)
		}
	}
	if actual := b.refresh(withIDs(blocks, e.ids)); err == nil {
		require.Equal(b.t, actual.rules, e.rules, "the edit's picture of the list")
	}
	return e, strings.Join(writes, " "), err
}

// written reads blocks such as "allow tcp 22,80 #5", separated by semicolons.
func written(text string) (blocks []block) {
	for line := range strings.SplitSeq(text, ";") {
		words := strings.Fields(line)
		b := block{action: words[0], trafficType: "ingress", protocol: words[1], cidrs: []string{"10.0.0.0/8"}}
		for _, word := range words[2:] {
			if number, numbered := strings.CutPrefix(word, "#"); numbered {
				b.number, _ = strconv.Atoi(number)
			} else {
				b.ports = strings.Split(word, ",")
			}
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func (b *bench) order() string {
	var lines []string
	for _, r := range b.listing().sorted() {
		short := strings.NewReplacer(" ingress", "", " "+r.cidrs, "").Replace(r.String())
		lines = append(lines, fmt.Sprintf("%d %s", r.number, short))
	}
	return strings.Join(lines, "; ")
}

func TestAnEditWritesOnlyWhatChanges(t *testing.T) {
	shared := newBench(t)
	for _, c := range []struct{ old, wanted, writes, order string }{
		{"allow tcp 22; allow icmp", "allow icmp; ALLOW TCP 022", "", "1 allow tcp 22; 2 allow icmp"},
		{"allow tcp 22; deny udp", "deny 17 1-65535; allow 6 22", "", "1 allow tcp 22; 2 deny udp 1-65535"},
		{
			"allow tcp 22; allow icmp", "allow tcp 22; allow tcp 80; allow icmp",
			"create", "1 allow tcp 22; 2 allow icmp; 3 allow tcp 80",
		},
		{
			"allow tcp 22; deny all", "allow tcp 22,80; deny all",
			"create move update", "1 allow tcp 22; 2 allow tcp 80; 3 deny all",
		},
		{
			"deny tcp 23; allow all", "deny tcp 21,23; allow all",
			"create move update", "1 deny tcp 23; 2 deny tcp 21; 3 allow all",
		},
		{
			"allow tcp 22; allow tcp 80; deny all", "deny all; allow tcp 22; allow tcp 80",
			"move update", "1 deny all; 2 allow tcp 22; 3 allow tcp 80",
		},
		{"allow tcp 22,80; deny all", "allow tcp 80; deny all", "delete", "2 allow tcp 80; 3 deny all"},
		{"allow tcp 22; deny all", "allow udp 53; deny all", "update", "1 allow udp 53; 2 deny all"},
		{"deny tcp 23; allow tcp 80", "allow tcp 80; deny all", "move update update", "1 allow tcp 80; 2 deny all"},
		{"allow tcp 22", "allow tcp 80,443", "create create delete", "2 allow tcp 80; 3 allow tcp 443"},
		{
			"allow tcp 22 #10; deny all #20", "allow tcp 22 #10; allow tcp 80; deny all #20",
			"create", "10 allow tcp 22; 11 allow tcp 80; 20 deny all",
		},
		{
			"allow tcp 22 #2; deny all #3", "allow tcp 22; deny tcp 20-30; allow tcp 30; deny all #9",
			"update create create", "2 allow tcp 22; 3 deny tcp 20-30; 4 allow tcp 30; 9 deny all",
		},
		{
			"allow tcp 22 #2; allow tcp 30 #3", "allow tcp 22; deny tcp 20-30; allow tcp 30 #3",
			"update create", "1 allow tcp 22; 2 deny tcp 20-30; 3 allow tcp 30",
		},
		{
			"allow tcp 22 #1; deny all #2", "allow tcp 22 #2; deny all #1",
			"update update update", "1 deny all; 2 allow tcp 22",
		},
		{
			"allow tcp 22 #1; deny all #2", "allow udp 53 #1; allow icmp #2",
			"update update", "1 allow udp 53; 2 allow icmp",
		},
	} {
		b := shared.withNewList()
		_, _, err := b.apply(written(c.old))
		require.NoError(t, err)
		assert.Equal(t, c.writes == "", b.settled(written(c.wanted)), c.wanted)
		_, writes, err := b.apply(written(c.wanted))
		require.NoError(t, err)
		assert.Equal(t, c.writes+" -> "+c.order, writes+" -> "+b.order(), c.wanted)
	}
}

func TestAClusterMayPushNumberedRulesDown(t *testing.T) {
	b, blocks := newBench(t), written("allow tcp 22 #1; deny all #2")
	_, _, err := b.apply(blocks)
	require.NoError(t, err)
	b.addClusterRule("6443")
	b.addClusterRule("22")
	assert.True(t, b.settled(blocks))
	assert.False(t, b.settled(written("allow tcp 22 #3; deny all #2")), "another order is a change")
	_, _, err = b.apply(written("allow tcp 22 #1; allow tcp 80 #2; deny all #3"))
	require.NoError(t, err)
	assert.Equal(t, "1 allow tcp 22; 2 allow tcp 6443; 3 allow tcp 22; 4 allow tcp 80; 5 deny all", b.order())
}

func TestARuleThatCannotBePlacedIsNotTakenForDone(t *testing.T) {
	b, blocks := newBench(t), written("deny tcp 23; allow all")
	_, _, err := b.apply(blocks[1:])
	require.NoError(t, err)
	b.sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "moveNetworkAclItem"})
	_, _, err = b.apply(blocks)
	require.ErrorContains(t, err, "moving the rule")
	assert.Equal(t, "1 allow all", b.order())

	foreign := b.do("createNetworkACL", api.Params{"aclid": b.listID, "protocol": "udp", "number": "7"})
	_, writes, err := b.apply(written("allow icmp #3; allow all #7"))
	require.ErrorContains(t, err, foreign+"), which is not this resource's, holds number 7")
	assert.Empty(t, writes)

	b.do("createNetworkACL", api.Params{"aclid": b.listID, "protocol": "udp", "number": "6"})
	_, _, err = b.apply(written("allow tcp 23 #5; deny tcp 23; allow all #8"))
	require.ErrorContains(t, err, "no number is free for it before rule_number 8")
}

func TestAnOrderThatNumbersForbidIsRefused(t *testing.T) {
	for text, refused := range map[string]bool{
		"deny tcp 23; allow all #1":                         true,
		"deny tcp 23; allow all #2":                         false,
		"deny tcp 23; allow tcp 80 #1":                      false,
		"allow tcp 22; deny tcp 20-30; allow tcp 30 #2":     true,
		"allow tcp 22 #9; deny tcp 20-30; allow tcp 30 #10": true,
		"deny all #9; allow tcp 22 #1":                      false,
	} {
		assert.Equal(t, refused, orderProblem(rulesOf(written(text))) != "", text)
	}
	stored := rulesOf(written("allow all #1; deny tcp 23 #2; allow icmp #3"))
	require.ErrorContains(t, checkMoves(rulesOf(written("deny tcp 23 #2; allow all #1")), stored), "keep the old order")
	require.NoError(t, checkMoves(rulesOf(written("deny tcp 23 #1; allow all #2")), stored))
	require.NoError(t, checkMoves(rulesOf(written("allow icmp #3; allow all #1; deny tcp 23 #2")), stored))
}

// Another writer can take a number between the listing and the write.
func TestAnEditStartsAfreshAfterARaceForANumber(t *testing.T) {
	b := newBench(t)
	_, _, err := b.apply(written("allow tcp 22 #1; allow tcp 80 #3; deny all #9"))
	require.NoError(t, err)
	e := &edit{listing: b.listing(), client: b.client, mine: b.ids}
	first, second := e.sorted()[0], e.sorted()[1]
	b.do("createNetworkACL", api.Params{"aclid": b.listID, "protocol": "udp", "startport": "53", "number": "2"})
	require.ErrorContains(t, e.move(t.Context(), e.sorted()[2], first, second),
		"There are some inconsistencies with the data you sent")

	e.wanted = rulesOf(written("allow tcp 22 #1; deny tcp 80; allow tcp 80; deny all #9"))
	require.NoError(t, e.runAndRetry(t.Context(), false))
	assert.Equal(t, "1 allow tcp 22; 2 allow udp 53; 3 deny tcp 80; 4 allow tcp 80; 9 deny all", b.order())
}

func randomBlocks(dice *rand.Rand, numberedShare float64, spacing int) (blocks []block) {
	pick := func(choices ...string) string { return choices[dice.IntN(len(choices))] }
	numbers := dice.Perm(8)
	for i := range dice.IntN(7) {
		b := block{
			action: pick("allow", "allow", "deny"), trafficType: pick("ingress", "ingress", "egress"),
			protocol: pick("tcp", "tcp", "icmp", "all"),
			cidrs:    []string{pick("10.0.0.0/8", "10.1.0.0/16")}, description: pick("", "", "why"),
		}
		if dice.Float64() < numberedShare {
			b.number = spacing * (numbers[i] + 1)
		}
		switch {
		case b.protocol == "tcp" && b.number == 0:
			b.ports = []string{pick("22", "80"), pick("22", "20-90")}
		case b.protocol == "tcp":
			b.port = pick("22", "80")
		case b.protocol == "icmp" && dice.IntN(2) == 0:
			b.icmpType = new(8 * dice.IntN(2))
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func TestAnyListConvergesInOneApply(t *testing.T) {
	shared := newBench(t)
	for seed := range uint64(150) {
		b, dice := shared.withNewList(), rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Seeded on purpose.
		share := []float64{0, 0.5, 1}[seed%3]
		spacing := []int{1, 20, 1}[seed%3] // Rules without a number need room between the others.
		feasible := func() []block {
			for {
				if blocks := randomBlocks(dice, share, spacing); orderProblem(rulesOf(blocks)) == "" {
					return blocks
				}
			}
		}
		old := feasible()
		_, _, err := b.apply(old)
		require.NoError(t, err, "seed %d", seed)
		if seed%4 == 0 {
			b.addClusterRule("6443")
		}
		wanted := feasible()
		if seed%2 == 1 && share == 0 {
			wanted = slices.Clone(old)
			dice.Shuffle(len(wanted), func(i, j int) { wanted[i], wanted[j] = wanted[j], wanted[i] })
		}
		if seed%5 == 0 {
			command := []string{"createNetworkACL", "updateNetworkACLItem", "deleteNetworkACL"}[dice.IntN(3)]
			b.sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: command, Skip: dice.IntN(2)})
			_, _, _ = b.apply(wanted)
			b.sim.ClearFaults()
			require.Len(t, b.stored.rules, len(b.listing().rules)-b.stored.clusterRules, "seed %d: no rule is lost",
				seed)
		}

		e, writes, err := b.apply(wanted)
		require.NoError(t, err, "seed %d", seed)
		require.True(t, b.settled(wanted), "seed %d", seed)
		require.Len(t, e.rules, len(e.wanted)+b.stored.clusterRules, "seed %d", seed)
		require.NotRegexp(t, "delete.*(create|update|move)", writes, "seed %d: deletes come last", seed)
		for i, earlier := range e.wanted {
			for j := i + 1; j < len(e.wanted); j++ {
				if earlier.mustPrecede(e.wanted[j]) {
					require.Less(t, e.existing(i).number, e.existing(j).number, "seed %d: %s", seed, earlier)
				}
			}
		}
		ids := slices.Clone(e.ids)
		e, writes, err = b.apply(wanted)
		require.NoError(t, err)
		require.Empty(t, writes, "seed %d", seed)
		require.ElementsMatch(t, ids, e.ids, "seed %d", seed)
	}
}

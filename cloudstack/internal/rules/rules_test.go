package rules

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var errInjected = errors.New("injected")

// fakeServer holds port ranges. If it is exclusive it refuses overlapping ones, as a firewall does.
type fakeServer struct {
	rules     map[string]Ports
	exclusive bool
	log       []string
	// failAt is the number of the write that fails, from 1. interruptAt is that of the write that gets a Ctrl-C.
	failAt, interruptAt, lastID int
	interrupt                   func()
}

func (s *fakeServer) write(ctx context.Context, what string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	switch s.log = append(s.log, what); len(s.log) {
	case s.interruptAt:
		s.interrupt()
	case s.failAt:
		return errInjected
	}
	return nil
}

func (s *fakeServer) apply(wanted []Ports) (Result[Ports], error) {
	var existing []Existing[Ports]
	for _, id := range slices.Sorted(maps.Keys(s.rules)) {
		existing = append(existing, Existing[Ports]{ID: id, Rule: s.rules[id]})
	}
	r := Reconciler[Ports]{
		Key: Ports.String,
		Create: func(ctx context.Context, p Ports) (string, error) {
			if s.exclusive && slices.ContainsFunc(slices.Collect(maps.Values(s.rules)), p.Overlaps) {
				return "", errors.New("conflict")
			}
			if err := s.write(ctx, "+"+p.String()); err != nil {
				return "", err
			}
			s.lastID++
			s.rules[strconv.Itoa(s.lastID)] = p
			return strconv.Itoa(s.lastID), nil
		},
		Delete: func(ctx context.Context, e Existing[Ports]) error {
			err := s.write(ctx, "-"+e.Rule.String())
			if err == nil {
				delete(s.rules, e.ID)
			}
			return err
		},
	}
	if s.exclusive {
		r.Conflicts = Ports.Overlaps
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	s.log, s.interrupt = nil, cancel
	return r.Apply(ctx, wanted, existing)
}

// difference counts the rules that are missing or not wanted.
func (s *fakeServer) difference(wanted []Ports) (count int) {
	surplus := map[Ports]int{}
	for _, p := range s.rules {
		surplus[p]++
	}
	for _, p := range wanted {
		surplus[p]--
	}
	for _, n := range surplus {
		count += max(n, -n)
	}
	return count
}

func randomList(dice *rand.Rand, exclusive bool) (list []Ports) {
	for range dice.IntN(9) {
		start := dice.IntN(10)
		if p := (Ports{start, start + dice.IntN(2)}); !exclusive || !slices.ContainsFunc(list, p.Overlaps) {
			list = append(list, p)
		}
	}
	return list
}

// told returns what a result says is on the server.
func told(wanted []Ports, result Result[Ports]) map[string]Ports {
	rules := map[string]Ports{}
	for i, id := range result.IDs {
		if id != "" {
			rules[id] = wanted[i]
		}
	}
	for _, e := range result.Stale {
		rules[e.ID] = e.Rule
	}
	return rules
}

func TestAnyListBecomesAnyOther(t *testing.T) {
	for seed := range uint64(2000) {
		dice := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Seeded on purpose.
		server := &fakeServer{rules: map[string]Ports{}, exclusive: seed%2 == 0}
		old, wanted := randomList(dice, server.exclusive), randomList(dice, server.exclusive)
		_, err := server.apply(old)
		require.NoError(t, err)
		needed := server.difference(wanted)

		if server.failAt = dice.IntN(2 * (needed + 1)); server.failAt > 0 && server.failAt <= needed {
			result, err := server.apply(wanted)
			require.ErrorIs(t, err, errInjected, "seed %d", seed)
			require.Equal(t, server.rules, told(wanted, result), "seed %d: a failure keeps every ID", seed)
			needed = server.difference(wanted)
		}
		server.failAt = 0
		result, err := server.apply(wanted)
		require.NoError(t, err, "seed %d", seed)
		require.True(t, result.Settled(), "seed %d", seed)
		require.Equal(t, server.rules, told(wanted, result), "seed %d", seed)
		require.Len(t, server.rules, len(wanted), "seed %d", seed)
		require.Len(t, server.log, needed, "seed %d: only the difference is written", seed)
		if !server.exclusive {
			require.NotRegexp(t, ` -.* \+`, " "+strings.Join(server.log, " "), "seed %d: creates come first", seed)
		}
	}
}

func TestOnlyAConflictingRuleGoesBeforeItsSuccessor(t *testing.T) {
	server := &fakeServer{rules: map[string]Ports{"a": {22, 22}, "b": {80, 80}, "c": {53, 53}}, exclusive: true}
	_, err := server.apply([]Ports{{80, 81}, {53, 53}, {443, 443}})
	require.NoError(t, err)
	assert.Equal(t, []string{"+443", "-80", "+80-81", "-22"}, server.log)
}

func TestARuleThatMadeWayComesBackIfItsSuccessorFails(t *testing.T) {
	server := &fakeServer{rules: map[string]Ports{"a": {80, 80}, "b": {81, 81}}, exclusive: true, failAt: 3}
	result, err := server.apply([]Ports{{80, 90}})
	require.ErrorIs(t, err, errInjected)
	assert.Equal(t, []string{"-80", "-81", "+80-90", "+80", "+81"}, server.log)
	assert.Equal(t, server.rules, told(nil, Result[Ports]{Stale: result.Stale}))
}

func TestASplitRangeIsExchangedAsAWhole(t *testing.T) {
	server := &fakeServer{rules: map[string]Ports{"a": {80, 90}}, exclusive: true, failAt: 3}
	halves := []Ports{{80, 85}, {86, 90}}
	_, err := server.apply(halves)
	require.ErrorIs(t, err, errInjected)
	assert.Equal(t, []string{"-80-90", "+80-85", "+86-90", "-80-85", "+80-90"}, server.log)

	server.rules["b"], server.failAt, server.interruptAt = Ports{22, 22}, 0, 1
	_, err = server.apply(append(halves, Ports{22, 23}))
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []string{"-80-90", "+80-85", "+86-90"}, server.log)
}

func TestAnIDThatComesWithAnErrorIsKept(t *testing.T) {
	result, err := Reconciler[Ports]{
		Key: Ports.String, Create: func(context.Context, Ports) (string, error) { return "started", errInjected },
	}.Apply(t.Context(), []Ports{{1, 1}, {2, 2}}, nil)
	require.ErrorIs(t, err, errInjected)
	assert.Equal(t, []string{"started", ""}, result.IDs)
}

func TestAnEarlierTierChoosesFirst(t *testing.T) {
	existing := []Existing[Ports]{{ID: "narrow", Rule: Ports{1, 2}}, {ID: "wide", Rule: Ports{1, 9}},
		{ID: "tiny", Rule: Ports{1, 1}}}
	result := Match([]Ports{{1, 2}, {1, 2}, {1, 5}}, existing, func(p Ports) string { return strconv.Itoa(p.Start) },
		func(w, e Ports) bool { return w.End == 5 && e.End > 5 }, func(w, e Ports) bool { return e.End >= w.End })
	assert.Equal(t, Result[Ports]{IDs: []string{"narrow", "", "wide"}, Stale: existing[2:]}, result)
}

func TestParsePorts(t *testing.T) {
	for want, text := range map[string]string{"22": "22", "80-90": " 80 - 90\r\n", "443": "443-443",
		"0-65535": "0-65535", "80": "080"} {
		ports, err := ParsePorts(text)
		require.NoError(t, err)
		assert.Equal(t, want, ports.String())
	}
	for _, text := range []string{"", "ssh", "80,443", "-1", "1-", "65536", "1-2-3", "+1", "80:90"} {
		assert.Contains(t, PortsProblem(text), "must be one port up to 65535", text)
	}
	assert.Contains(t, PortsProblem("90-80"), `write "80-90"`)
}

func FuzzParsePorts(f *testing.F) {
	for _, seed := range []string{"22", "80-90", " 1 - 2 ", "9-1", "65536", "-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ports, err := ParsePorts(text)
		if err != nil {
			return
		}
		require.True(t, 0 <= ports.Start && ports.Start <= ports.End && ports.End <= 65535, ports)
		again, err := ParsePorts(ports.String())
		require.NoError(t, err)
		require.Equal(t, ports, again)
	})
}

func TestCIDRs(t *testing.T) {
	assert.Equal(t, "10.0.0.5/24,2001:db8::/32", CIDRs([]string{"2001:DB8:0::/32", " 10.0.0.5/24", "", "10.0.0.5/24"}))
	assert.Empty(t, CIDRProblem(" ::/0 "))
	assert.Contains(t, CIDRProblem("10.0.0.1"), `write "10.0.0.1/32"`)
	assert.Contains(t, CIDRProblem("10.0.0.0/8,10.1.0.0/16"), "CIDR notation")
}

func TestSuppressWhenAsksOncePerPlan(t *testing.T) {
	calls := 0
	suppress := SuppressWhen(func(*schema.ResourceData) bool { calls++; return calls == 1 })
	first, second := &schema.ResourceData{}, &schema.ResourceData{}
	assert.Equal(t, []bool{true, false, true},
		[]bool{suppress("a", "", "", first), suppress("a", "", "", second), suppress("b", "", "", first)})
	assert.Equal(t, 2, calls)
}

func FuzzCIDRs(f *testing.F) {
	for _, seed := range []string{"10.0.0.0/8, 10.0.0.0/8", " 2001:DB8:0::/64,,10.1.2.3/24", "10.0.0.1", "/", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		items := strings.Split(text, ",")
		clean := CIDRs(items)
		assert.Equal(t, clean, CIDRs(strings.Split(clean, ",")), "a clean list stays as it is")
		slices.Reverse(items)
		assert.Equal(t, clean, CIDRs(items), "the order does not matter")
		for _, item := range items {
			assert.Equal(t, CIDRProblem(item) == "", CIDRProblem(CIDRs([]string{item})) == "", item)
		}
	})
}

package tenancy

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// memoryRole is a role on a server that calls changed after every write, and fails once its writes are used up.
type memoryRole struct {
	rules          roleRules
	writes, lastID int
	changed        func()
}

func (m *memoryRole) write(change func()) error {
	if m.writes--; m.writes < 0 {
		return errors.New("refused")
	}
	change()
	m.changed()
	return nil
}

func (m *memoryRole) at(id string) int {
	return slices.IndexFunc(m.rules, func(r roleRule) bool { return r.ID == id })
}

func (m *memoryRole) create(_ context.Context, rule roleRule) (string, error) {
	if m.rules.has(rule.Pattern) {
		panic("a second rule for " + rule.Pattern)
	}
	m.lastID++
	rule.ID = strconv.Itoa(m.lastID)
	return rule.ID, m.write(func() { m.rules = append(m.rules, rule) })
}

func (m *memoryRole) setPermission(_ context.Context, id, permission string) error {
	return m.write(func() { m.rules[m.at(id)].Permission = permission })
}

func (m *memoryRole) reorder(_ context.Context, ids []string) error {
	return m.write(func() {
		slices.SortFunc(m.rules, func(a, b roleRule) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
	})
}

func (m *memoryRole) delete(_ context.Context, id string) error {
	return m.write(func() { m.rules = slices.Delete(m.rules, m.at(id), m.at(id)+1) })
}

func (list roleRules) allows(command string, byDefault bool) bool {
	if at := slices.IndexFunc(list, func(r roleRule) bool { return matches(r.Pattern, command) }); at >= 0 {
		return list[at].Permission == allow
	}
	return byDefault
}

func (list roleRules) withoutIDs() (plain roleRules) {
	for _, rule := range list {
		plain = append(plain, roleRule{"", rule.Pattern, rule.Permission, rule.Description})
	}
	return plain
}

func randomRules(random *rand.Rand) (list roleRules) {
	patterns := []string{"*", "list*", "*vm", "listvm", "listvm*", "listip", "addvm", "add*"}
	for _, i := range random.Perm(len(patterns))[:random.IntN(len(patterns))] {
		list = append(list, roleRule{
			ID: "old" + patterns[i], Pattern: patterns[i], Permission: []string{allow, deny}[random.IntN(2)],
			Description: []string{"one", "two"}[random.IntN(2)],
		})
	}
	return list
}

func TestRoleNeverHasMoreRightsWhileItsRulesChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // Seeded, so that a failure repeats.
	for range 2000 {
		before, after := randomRules(random), randomRules(random).withoutIDs()
		server := &memoryRole{rules: slices.Clone(before), writes: random.IntN(40)}
		server.changed = func() {
			for _, command := range []string{"listvm", "listvms", "listip", "addvm", "addip", "other"} {
				for _, open := range []bool{false, true} {
					if server.rules.allows(command, open) &&
						!before.allows(command, open) && !after.allows(command, open) {
						require.FailNow(t,
							fmt.Sprint(command, " is allowed by ", server.rules, " from ", before, " to ", after))
					}
				}
			}
		}
		editor := ruleEditor{server: server, rules: slices.Clone(before)}
		if err := editor.change(t.Context(), after); err != nil {
			require.Equal(t, server.rules.withoutIDs(), editor.rules.withoutIDs())
			server.writes = 100
			require.NoError(t, editor.change(t.Context(), after))
		}
		require.Equal(t, after, server.rules.withoutIDs())
	}
}

func TestReplacedRulesArePutBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4)) //nolint:gosec // Seeded, so that a failure repeats.
	for range 500 {
		original := randomRules(random).withoutIDs()
		existing, share := original, roleShare{}
		for _, written := range []roleRules{randomRules(random), randomRules(random), nil} {
			existing, share = share.change(existing, written, false)
			require.Equal(t, written.withoutIDs(), existing[:len(written)].withoutIDs())
		}
		require.Equal(t, original, existing.withoutIDs())
	}
}

func TestPatternsOverlap(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"list*", "listZones"}: true, {"LISTzones", "listZones"}: true, {"list*", "*Zones"}: true, {"*", "a*b"}: true,
		{"list*", "create*"}: false, {"*Zone", "*Zones"}: false, {"list*s", "listZone"}: false,
	} {
		assert.Equal(t, want, overlap(pair[0], pair[1]), pair)
		assert.Equal(t, want, overlap(pair[1], pair[0]), pair)
	}
}

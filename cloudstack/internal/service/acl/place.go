package acl

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// cleanUpTime bounds what is finished after an interrupt or a timeout.
const cleanUpTime = 2 * time.Minute

func (l *listing) holders() map[int]*rule {
	holders := make(map[int]*rule, len(l.rules))
	for _, r := range l.rules {
		holders[r.number] = r
	}
	return holders
}

// firstFree returns the lowest number above after for which taken is false.
func firstFree(after int, taken func(int) bool) int {
	for after++; taken(after); {
		after++
	}
	return after
}

// targets returns, by number, the wanted rule that is to hold it. It refuses a number that a foreign rule holds.
func (e *edit) targets(managed bool) (map[int]int, error) {
	foreign := e.holders()
	for _, r := range e.owned(e.mine, managed) {
		delete(foreign, r.number)
	}
	asked := map[int]int{}
	for i, w := range e.wanted {
		if w.number != 0 {
			asked[w.number] = i
		}
	}
	targets, previous, slack := map[int]int{}, 0, len(e.cluster)
	for _, number := range slices.Sorted(maps.Keys(asked)) {
		i := asked[number]
		w, r, from := e.wanted[i], e.existing(i), max(number, previous+1)
		if r != nil && r.number > previous && w.acceptsNumber(r.number, slack) {
			previous = r.number
		} else if previous = firstFree(from-1, func(n int) bool { return foreign[n] != nil }); !w.acceptsNumber(previous, slack) {
			holder := foreign[previous-1]
			return nil, fmt.Errorf("rule_number %d is not free for %q: the rule %q (%s), which is not this resource's, holds number %d. "+
				"Choose another number, or delete that rule", number, w, holder, holder.id, holder.number)
		}
		targets[previous] = i
	}
	return targets, nil
}

// placeNumbered gives the rules that ask for a number that number. No two rules can share one even briefly, so a rule
// waits until its number is free, and where none can go on, a holder steps aside.
func (e *edit) placeNumbered(ctx context.Context, managed bool) error {
	targets, err := e.targets(managed)
	if err != nil {
		return err
	}
	waiting := slices.Sorted(maps.Keys(targets))
	waiting = slices.DeleteFunc(waiting, func(n int) bool { return e.existing(targets[n]) != nil && e.existing(targets[n]).number == n })
	for len(waiting) > 0 && err == nil {
		holders := e.holders()
		at := slices.IndexFunc(waiting, func(n int) bool { return holders[n] == nil })
		if at < 0 {
			aside := holders[waiting[0]]
			if i := slices.Index(e.ids, aside.id); i >= 0 {
				e.touched[i] = true
			}
			err = e.renumber(ctx, aside, firstFree(aside.number, func(n int) bool {
				_, isTarget := targets[n]
				return isTarget || holders[n] != nil
			}))
			continue
		}
		i := targets[waiting[at]]
		e.touched[i], err = true, e.put(ctx, i, waiting[at])
		waiting = slices.Delete(waiting, at, at+1)
	}
	return err
}

// put creates or renumbers the counterpart of a wanted rule. Number 0 is the end of the list.
func (e *edit) put(ctx context.Context, i, number int) error {
	r := e.existing(i)
	if r == nil {
		return e.create(ctx, i, number)
	}
	if number == 0 {
		number = slices.Max(slices.Collect(maps.Keys(e.holders()))) + 1
	}
	return e.renumber(ctx, r, number)
}

// A window is the numbers between two rules, both excluded. before is math.MaxInt at the end of the list.
type window struct{ after, before int }

// window returns where a rule goes: after those written earlier and before those written later, of the ones that count.
func (e *edit) window(i int, counts func(j int) bool) window {
	w := window{before: math.MaxInt}
	for j := range e.wanted {
		switch r := e.existing(j); {
		case j == i || r == nil || !counts(j):
		case j < i:
			w.after = max(w.after, r.number)
		case r.number > w.after:
			w.before = min(w.before, r.number)
		}
	}
	return w
}

// placeUnnumbered creates the other rules in the order written. An existing rule moves only if a touched one that is
// written earlier and contradicts it would otherwise come after it.
func (e *edit) placeUnnumbered(ctx context.Context) error {
	for i, w := range e.wanted {
		if w.number != 0 {
			continue
		}
		contradicts := func(j int) bool { return w.contradicts(e.wanted[j]) }
		r := e.existing(i)
		switch {
		case r == nil:
		case !e.touched[i] || w.satisfiedBy(r):
			if e.window(i, func(j int) bool { return j < i && e.touched[j] && contradicts(j) }).after < r.number {
				continue
			}
		default:
			if needed := e.window(i, contradicts); needed.after < r.number && r.number < needed.before {
				continue
			}
			e.ids[i] = "" // An edit in the wrong place: the old rule serves until a new one exists.
		}
		e.touched[i] = true
		if err := e.place(ctx, i, e.window(i, contradicts)); err != nil {
			return err
		}
	}
	return nil
}

// place puts a rule between its neighbours in the configuration if a number is free there, and else anywhere in the
// window that it needs. Only if that is full do other rules get new numbers, and never those that ask for theirs.
func (e *edit) place(ctx context.Context, i int, needed window) error {
	holders := e.holders()
	taken := func(n int) bool { return holders[n] != nil }
	for _, w := range []window{e.window(i, func(int) bool { return true }), needed} {
		if free := firstFree(w.after, taken); w.before != math.MaxInt && free < min(w.before, needed.before) {
			return e.put(ctx, i, free)
		}
	}
	if needed.before == math.MaxInt {
		return e.put(ctx, i, 0)
	}
	gap := firstFree(needed.before, taken)
	for j, w := range e.wanted {
		if w.number != 0 && needed.before <= e.existing(j).number && e.existing(j).number < gap {
			return e.put(ctx, i, gap)
		}
	}
	return e.squeezeIn(ctx, i, holders[needed.before-1], holders[needed.before])
}

// squeezeIn puts a rule between two that have no number between them. A new rule starts at the end of the list. If it
// cannot be moved from there it is deleted again, since the next plan would take it for done.
func (e *edit) squeezeIn(ctx context.Context, i int, previous, next *rule) error {
	if r := e.existing(i); r != nil {
		return e.move(ctx, r, previous, next)
	}
	err := e.create(ctx, i, 0)
	if err == nil {
		err = e.move(ctx, e.existing(i), previous, next)
	}
	if err == nil || e.existing(i) == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	if left := e.remove(ctx, e.existing(i)); left != nil {
		return errors.Join(err, fmt.Errorf("the new rule may be at the end of the list, where it has no effect. Delete it, and apply again: %w", left))
	}
	return err
}

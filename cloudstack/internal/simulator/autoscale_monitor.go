package simulator

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// scaleMembers returns a group's instances, oldest first.
func (s *Server) scaleMembers(g *scaleGroup) []*instance {
	return where(s, func(vm *instance) bool { return vm.scaleGroup == g && vm.live() })
}

func (s *Server) availableIn(g *scaleGroup) int {
	return len(slices.DeleteFunc(s.scaleMembers(g), func(vm *instance) bool { return vm.state == instanceStopped }))
}

// monitor enables a group, and from then on keeps its size within its bounds, once every interval. Instances have no
// load here, so no policy ever applies.
func (s *Server) monitor(g *scaleGroup) {
	g.state = groupEnabled
	g.monitors++
	own, interval := g.monitors, time.Duration(g.interval)*time.Second
	var check func()
	check = func() {
		if g.Removed || g.state == groupDisabled || g.monitors != own {
			return
		}
		if g.state == groupEnabled {
			for range g.minMembers - s.availableIn(g) {
				if !s.scaleUp(g) {
					break
				}
			}
			if s.availableIn(g) > g.maxMembers {
				s.scaleDown(g)
			}
		}
		s.After(interval, check)
	}
	s.After(interval, check)
}

// scaleUp adds one instance. One that cannot start is expunged, and nobody is told.
func (s *Server) scaleUp(g *scaleGroup) (started bool) {
	g.started++
	spec := s.memberSpec(g)
	if spec.checkSources() != nil {
		return false
	}
	vm, err := s.createInstance(spec)
	if err != nil {
		return false
	}
	vm.scaleGroup, vm.guestData = g, g.profile.guestData
	if s.startInstance(vm, placementParams{}) != nil {
		s.expungeInstance(vm)
		return false
	}
	g.rule.members = append(g.rule.members, guestTarget{vm, vm.nicOn(g.rule.network).ip})
	return true
}

func (s *Server) memberSpec(g *scaleGroup) instanceSpec {
	f := g.profile
	name := fmt.Sprintf("autoScaleVm-%.40s-%d-%s", g.name, g.started, strings.ToLower(rand.Text()[:6]))
	spec := instanceSpec{
		owner: f.owner, name: name, displayName: name, zone: f.zone, offering: f.offering, template: f.template,
		nics: []nicSpec{{network: g.rule.network}}, details: map[string]string{},
		rootOffering: find[*diskOffering](s, f.deployParams["overridediskofferingid"]),
		dataOffering: find[*diskOffering](s, f.deployParams["diskofferingid"]),
	}
	spec.creator = first(s, func(u *user) bool { return u.account == f.account })
	if size := f.deployParams[detailRootSize]; size != "" {
		spec.details[detailRootSize] = size
	}
	if o := spec.dataOffering; o != nil {
		size, _ := strconv.ParseInt(f.deployParams["disksize"], 10, 64) // The server leaves out other text.
		spec.dataSize = max(o.size, size) * gibibyte
	}
	for id := range strings.SplitSeq(f.deployParams["networkids"], ",") {
		if n := find[*network](s, id); n != nil && n != g.rule.network {
			spec.nics = append(spec.nics, nicSpec{network: n})
		}
	}
	return spec
}

// scaleDown takes the newest instance out of the rule, and stays in the state SCALING until its grace period is over.
func (s *Server) scaleDown(g *scaleGroup) {
	members := s.scaleMembers(g)
	vm := members[len(members)-1]
	vm.scaleGroup, g.state = nil, groupScaling
	g.rule.members = slices.DeleteFunc(g.rule.members, func(m guestTarget) bool { return m.vm == vm })
	s.After(time.Duration(g.profile.gracePeriod)*time.Second, func() {
		s.expungeInstance(vm)
		if g.state == groupScaling {
			g.state = groupEnabled
		}
	})
}

func (s *Server) removeScaleGroup(g *scaleGroup) {
	for _, vm := range s.scaleMembers(g) {
		s.expungeInstance(vm)
	}
	g.Removed = true
}

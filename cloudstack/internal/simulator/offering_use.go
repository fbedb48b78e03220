package simulator

import (
	"cmp"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

func (o *serviceOffering) inUse(s *Server) bool {
	return first(s, func(vm *instance) bool { return vm.offering == o }) != nil
}

func (d *diskOffering) inUse(s *Server) bool {
	return first(s, func(v *volume) bool { return v.offering == d }) != nil
}

// dropOfferingsOf removes every unused offering that is linked to a deleted domain, even one that has other domains
// too.
func dropOfferingsOf[T offeringRow](s *Server, d *domain) {
	for _, row := range where(s, func(row T) bool { return slices.Contains(row.common().domains, d) }) {
		if o := row.common(); row.inUse(s) {
			o.domains = slices.DeleteFunc(o.domains, func(linked *domain) bool { return linked == d })
		} else {
			row.Base().Removed = true
		}
	}
}

// checkUsersWithin refuses to limit an offering to domains while instances of other domains, even subdomains, use it.
func (s *Server) checkUsersWithin(o *serviceOffering, changed offering) error {
	outside := func(vm *instance) bool {
		return vm.offering == o && !slices.Contains(changed.domains, vm.account.domain)
	}
	checks := s.AtLeast("4.22.1") || s.AtLeast("4.20.3") && !s.AtLeast("4.21")
	if checks && len(changed.domains) > 0 && first(s, outside) != nil {
		return &engine.Error{
			Code: codeInternal, Cause: engine.CauseUnsupported,
			Text: "There are Instances associated to this service offering outside of the specified domains.",
		}
	}
	return nil
}

// checkHostTags refuses tags that a host in use lacks. No host of the inventory has any.
func (o *serviceOffering) checkHostTags(s store, tags *string) error {
	if err := cmp.Or(checkCleanable(tags), narrowColumns("update", valueOr(tags, ""))); err != nil || allBlank(tags) {
		return err
	}
	if vm := first(s, func(vm *instance) bool { return vm.offering == o && vm.host != nil }); vm != nil {
		return invalid(
			`There are active VMs using offering [Service offering {"id":%d,"name":null,"uuid":null}.], and the hosts `+
				`[[Host {"id":%d,"name":null,"type":null,"uuid":%q}]] don't have the new tags`, o.Num, vm.host.Num,
			vm.host.ID)
	}
	return nil
}

// checkPoolTags refuses tags that a storage pool in use lacks.
func (d *diskOffering) checkPoolTags(s store, tags *string) error {
	if err := cmp.Or(checkCleanable(tags), narrowColumns("update", valueOr(tags, ""))); err != nil || allBlank(tags) {
		return err
	}
	misplaced := func(v *volume) bool {
		return v.offering == d && v.pool != nil && v.state == volumeReady && !hasAllTags(v.pool.tags, splitTags(tags))
	}
	if v := first(s, misplaced); v != nil {
		return invalid(
			`There are active volumes using the disk offering {"name":%q,"uuid":%q}, and the pool `+
				`{"name":%q,"uuid":%q} doesn't `+
				`have the new tags. The following volumes are using the mentioned disk offering `+
				`[{"name":%q,"uuid":%q}]. Please first add the `+
				`new tags to the mentioned storage pools before adding them to the disk offering.`, d.name, d.ID,
			v.pool.name, v.pool.ID, v.name, v.ID)
	}
	return nil
}

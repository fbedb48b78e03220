package simulator

import (
	"cmp"
	"slices"
	"strings"
)

type profileReply struct {
	Description *string `json:"description,omitempty"`
	CardID      string  `json:"gpucardid"`
	CardName    string  `json:"gpucardname"`
	PerGPU      *int64  `json:"maxvgpuperphysicalgpu,omitempty"`
	gpuDisplay
	cardReply
}

func (v *vgpuProfile) reply() profileReply {
	r := profileReply{v.description, v.card.ID, v.card.name, v.perGPU, v.gpuDisplay, v.card.reply()}
	r.ID, r.Name = v.ID, v.name
	return r
}

func (v *vgpuProfile) checkExists() error {
	if v != nil && v.Removed {
		return invalid("vGPU profile with ID %d not found", v.Num)
	}
	return nil
}

// profileParams are what create and update share.
type profileParams struct {
	Description *string
	PerGPU      *int64 `param:"maxvgpuperphysicalgpu"`
	gpuDisplay
}

func (p profileParams) check(verb string) error {
	return cmp.Or(
		unsignedColumn(verb, "max_vgpu_per_pgpu", p.PerGPU), unsignedColumn(verb, "video_ram", p.VideoRAM),
		unsignedColumn(verb, "max_heads", p.MaxHeads),
		unsignedColumn(verb, "max_resolution_x", p.MaxResolutionX),
		unsignedColumn(verb, "max_resolution_y", p.MaxResolutionY))
}

func (s *Server) checkProfileName(card *gpuCard, name string) error {
	if s.findProfile(card, name) != nil {
		return invalid("vGPU profile with name %s already exists", name)
	}
	return nil
}

func createVgpuProfile(c *call, p struct {
	Name string   `param:",required"`
	Card *gpuCard `param:"gpucardid,required"`
	profileParams
}) (reply, error) {
	if strings.TrimSpace(p.Name) == "" {
		return reply{}, invalid("vGPU profile name cannot be empty")
	}
	if err := cmp.Or(p.Card.checkExists(), c.checkProfileName(p.Card, p.Name), p.check("persist")); err != nil {
		return reply{}, err
	}
	v := insert(c, &vgpuProfile{card: p.Card, name: p.Name, description: p.Description, perGPU: p.PerGPU,
		gpuDisplay: p.gpuDisplay})
	return one("vgpuprofile", v.reply()), nil
}

func updateVgpuProfile(c *call, p struct {
	Profile *vgpuProfile `param:"id,required"`
	Name    *string
	profileParams
}) (reply, error) {
	v := p.Profile
	err := v.checkExists()
	if err == nil && !equals(p.Name, v.name) {
		err = c.checkProfileName(v.card, *p.Name)
	}
	if err = cmp.Or(err, p.check("update")); err != nil {
		return reply{}, err
	}
	assign(&v.name, p.Name)
	v.description, v.perGPU = cmp.Or(p.Description, v.description), cmp.Or(p.PerGPU, v.perGPU)
	v.VideoRAM, v.MaxHeads = cmp.Or(p.VideoRAM, v.VideoRAM), cmp.Or(p.MaxHeads, v.MaxHeads)
	v.MaxResolutionX, v.MaxResolutionY = cmp.Or(p.MaxResolutionX, v.MaxResolutionX),
		cmp.Or(p.MaxResolutionY, v.MaxResolutionY)
	return one("vgpuprofile", v.reply()), nil
}

func deleteVgpuProfile(c *call, p struct {
	Profile *vgpuProfile `param:"id,required"`
}) (reply, error) {
	if err := p.Profile.checkExists(); err != nil {
		return reply{}, err
	}
	if c.profileHasDevices(p.Profile) {
		return reply{},
			invalid("Cannot delete vGPU profile with ID %d as it is in use by one or more GPU devices", p.Profile.Num)
	}
	return success, c.eraseProfiles(p.Profile)
}

// eraseProfiles deletes profiles together with their service offerings, as the database's cascade does.
// The row of an instance blocks that, even an expunged one's.
func (s *Server) eraseProfiles(profiles ...*vgpuProfile) error {
	offerings := withRemoved(s, func(o *serviceOffering) bool { return slices.Contains(profiles, o.profile) })
	if withRemoved(s, func(vm *instance) bool { return slices.Contains(offerings, vm.offering) }) != nil {
		return internal("Unable to expunge on DB, due to: Cannot delete or update a parent row: a foreign key " +
			"constraint fails (`cloud`.`vm_instance`, CONSTRAINT `fk_vm_instance__service_offering_id` FOREIGN KEY " +
			"(`service_offering_id`) REFERENCES `service_offering` (`id`))")
	}
	for _, o := range offerings {
		erase(s, o)
	}
	for _, v := range profiles {
		erase(s, v)
	}
	return nil
}

func (s *Server) profileHasDevices(v *vgpuProfile) bool {
	return first(s, func(d *gpuDevice) bool { return d.profile == v }) != nil
}

func listVgpuProfiles(c *call, p struct {
	ID            *vgpuProfile
	Card          *gpuCard `param:"gpucardid"`
	Name, Keyword *string
	ActiveOnly    bool
}) (reply, error) {
	keyword := like(valueOr(p.Keyword, ""))
	rows := narrow(c, p.ID, func(v *vgpuProfile) bool {
		return is(p.Card, v.card) && nameIs(p.Name, v.name) && (!p.ActiveOnly || c.profileHasDevices(v)) &&
			(p.Keyword == nil || keyword(v.name) && v.description != nil && keyword(*v.description))
	})
	return page(c, "vgpuprofile", rows, (*vgpuProfile).reply), nil
}

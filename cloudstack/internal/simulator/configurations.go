package simulator

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

var configurationFamily = family{
	commands: []command{
		syncCommand("listCapabilities", anyone, listCapabilities),
		syncCommand("listConfigurations", domainAdmin, listConfigurations),
		syncCommand("updateConfiguration", domainAdmin, updateConfiguration),
	},
	settings: []setting{
		{name: "default.page.size", value: "500"},
		{name: "api.throttling.enabled", value: "false"},
		{name: "api.throttling.interval", value: "1"},
		{name: "api.throttling.max", value: "25"},
		{name: "encode.api.response", value: "false"},
		{name: "enforce.post.requests.and.timestamps", value: "false"},
		{name: "expose.cloudstack.version.api.list.capabilities", value: "true"},
		{name: "instance.lease.enabled", value: "false"},
		{name: "project.invite.required", value: "false"},
		{name: "allow.user.create.projects", value: "true"},
		{name: "allow.user.view.destroyed.vm", value: "false"},
		{name: "allow.user.expunge.recover.vm", value: "false"},
		{name: "enable.dynamic.scale.vm", value: "true"},
		{name: "enable.additional.vm.configuration", value: "false"},
		{name: "cloud.kubernetes.service.enabled", value: "true"},
		{name: "custom.diskoffering.size.min", value: "1"},
		{name: "custom.diskoffering.size.max", value: "1024"},
		{name: "storage.max.volume.size", value: "2000"},
		{name: "gpu.detach.on.stop", value: "false", perDomain: true},
	},
}

// A setting is a global configuration value. A family declares the name and the starting value.
type setting struct {
	name, value string
	initial     string
	// perDomain marks the only settings that a domain admin sees.
	perDomain bool
	// scoped holds the values set for single zones, domains and accounts, by their ID.
	scoped map[string]string
}

// setting returns a declared setting: the value for the first of the scopes that has one, or else the global one.
func (s *Server) setting(name string, scopes ...entity) string {
	declared := s.settings[name]
	if declared == nil {
		panic("simulator: no family declares the setting " + name)
	}
	return declared.in(scopes)
}

func (s *Server) settingBool(name string, scopes ...entity) bool {
	return sameName(s.setting(name, scopes...), "true")
}

func (s *Server) settingInt(name string, scopes ...entity) int64 {
	number, _ := strconv.ParseInt(s.setting(name, scopes...), 10, 64) // updateConfiguration admits only numbers.
	return number
}

func (v *setting) in(scopes []entity) string {
	for _, scope := range scopes {
		if value, ok := v.scoped[scope.Base().ID]; ok {
			return value
		}
	}
	return v.value
}

func settingType(value string) string {
	if _, err := strconv.ParseInt(value, 10, 64); err == nil {
		return "Number"
	}
	if value == "true" || value == "false" {
		return "Boolean"
	}
	return "String"
}

type settingScope struct {
	Zone    *zone    `param:"zoneid"`
	Domain  *domain  `param:"domainid"`
	Account *account `param:"accountid"`
}

// resolve returns the scope that the parameters name, if any. A domain admin is held to their own domains.
func (p settingScope) resolve(c *call) ([]entity, error) {
	switch {
	case p.Account != nil && !p.Account.Removed:
		return []entity{p.Account}, c.checkAccess(p.Account)
	case p.Domain != nil:
		return []entity{p.Domain}, c.checkDomain(p.Domain)
	case !c.isRoot():
		return []entity{c.caller.domain}, nil
	case p.Zone != nil:
		return []entity{p.Zone}, nil
	}
	return nil, nil
}

type settingReply struct {
	Category     string `json:"category"`
	Name         string `json:"name"`
	Value        string `json:"value,omitempty"`
	DefaultValue string `json:"defaultvalue,omitempty"`
	IsDynamic    bool   `json:"isdynamic"`
	Type         string `json:"type"`
}

func (v *setting) reply(scopes []entity) settingReply {
	return settingReply{"Advanced", v.name, v.in(scopes), v.initial, true, settingType(v.initial)}
}

func listConfigurations(c *call, p struct {
	settingScope
	Name, Keyword string
}) (reply, error) {
	scopes, err := p.resolve(c)
	if err != nil {
		return reply{}, err
	}
	name, keyword := like(p.Name), like(p.Keyword)
	rows := slices.SortedFunc(maps.Values(c.settings), func(a, b *setting) int { return cmp.Compare(a.name, b.name) })
	rows = slices.DeleteFunc(rows, func(v *setting) bool {
		return !name(v.name) || !keyword(v.name, v.value) || !c.isRoot() && !v.perDomain
	})
	return page(c, "configuration", rows, func(v *setting) settingReply { return v.reply(scopes) }), nil
}

func updateConfiguration(c *call, p struct {
	settingScope
	Name  string `param:",required"`
	Value string `param:",max=4096"`
}) (reply, error) {
	scopes, err := p.resolve(c)
	if err != nil {
		return reply{}, err
	}
	v := c.settings[p.Name]
	if v == nil {
		return reply{}, invalid("Config parameter with name %s doesn't exist", p.Name)
	}
	if kind := settingType(v.initial); kind != "String" && kind != settingType(p.Value) {
		return reply{}, invalid("Value [%s] is not a valid [%s].", p.Value, kind)
	}
	if scopes == nil {
		v.value = p.Value
	} else {
		if v.scoped == nil {
			v.scoped = map[string]string{}
		}
		v.scoped[scopes[0].Base().ID] = p.Value
	}
	return one("configuration", v.reply(scopes)), nil
}

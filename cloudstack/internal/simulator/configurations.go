package simulator

import (
	"cmp"
	"crypto/rand"
	"maps"
	"slices"
	"strconv"
	"strings"
)

var configurationFamily = family{
	commands: []command{
		syncCommand("listCapabilities", anyone, listCapabilities),
		syncCommand("listConfigurations", domainAdmin, listConfigurations),
		syncCommand("updateConfiguration", domainAdmin, updateConfiguration),
		syncCommand("resetConfiguration", domainAdmin, resetConfiguration),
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
		{name: "gpu.detach.on.stop", value: "false", perDomain: true, scopes: "domain"},
		{name: cpuFactor, value: "1.0", scopes: "cluster"},
		{name: "vm.min.cpu.speed.equals.cpu.speed.divided.by." + cpuFactor, value: "true", scopes: "cluster"},
		{name: memoryFactor, value: "1.0", scopes: "cluster"},
		{name: storageFactor, value: "50.0", scopes: "storagepool zone"},
		{name: "guest.domain.suffix", value: "cloud.internal", scopes: "zone", category: "Network"},
		{name: "secstorage.nfs.version", scopes: "imagestore"},
		{name: "account.allow.expose.host.hostname", value: "false", scopes: "account"},
		{name: "alert.email.sender", scopes: "global", static: true},
		{name: "alert.smtp.password", scopes: "global", static: true, category: "Secure"},
	},
}

const (
	cpuFactor     = "cpu.overprovisioning.factor"
	memoryFactor  = "mem.overprovisioning.factor"
	storageFactor = "storage.overprovisioning.factor"
)

// A setting is a global configuration value. A family declares the name and the starting value.
type setting struct {
	name, value string
	initial     string
	// perDomain marks the only settings that a domain admin sees.
	perDomain bool
	// scopes names the kinds of object that can have a value of their own. If it is empty, any can.
	scopes string
	// category defaults to "Advanced". The value of a "Secure" setting is listed in encrypted form.
	category string
	// static marks a setting that needs a restart.
	static bool
	// showsEmpty marks a setting whose default is the empty text, which is sent, and not null, which is left out.
	showsEmpty bool
	// scoped holds the values set for single objects, by their ID.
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
		if ratio := v.ratioOf(scope); ratio != nil {
			return string(*ratio)
		}
		if value, ok := v.scoped[scope.Base().ID]; ok {
			return value
		}
	}
	return v.value
}

// ratioOf returns where a cluster keeps this setting, or nil for any other setting or scope.
func (v *setting) ratioOf(scope entity) *factor {
	k, _ := scope.(*cluster)
	switch {
	case k != nil && v.name == cpuFactor:
		return &k.cpuOvercommit
	case k != nil && v.name == memoryFactor:
		return &k.memoryOvercommit
	}
	return nil
}

func (v *setting) set(scopes []entity, value string) {
	switch {
	case scopes == nil:
		v.value = value
	case v.ratioOf(scopes[0]) != nil:
		*v.ratioOf(scopes[0]) = factor(value)
	case v.scoped == nil:
		v.scoped = map[string]string{scopes[0].Base().ID: value}
	default:
		v.scoped[scopes[0].Base().ID] = value
	}
}

func (v *setting) allows(scope string) bool {
	return scope == "" || v.scopes == "" || slices.Contains(strings.Fields(v.scopes), scope)
}

func settingType(value string) string {
	_, notWhole := strconv.ParseInt(value, 10, 64)
	_, notNumber := strconv.ParseFloat(value, 64)
	switch {
	case notWhole == nil:
		return "Number"
	case notNumber == nil:
		return "Decimal"
	case sameName(value, "true") || sameName(value, "false"):
		return "Boolean"
	}
	return "String"
}

type settingScope struct {
	Zone    *zone        `param:"zoneid"`
	Cluster *cluster     `param:"clusterid"`
	Pool    *storagePool `param:"storageid"`
	Domain  *domain      `param:"domainid"`
	Account *account     `param:"accountid"`
}

// resolve returns the scope that the parameters name, if any, and the server's word for it. A domain admin is held to
// their own domains. The parameter for a store differs between commands.
func (p settingScope) resolve(c *call, store *imageStore) (scopes []entity, word string, err error) {
	switch {
	case p.Account != nil && !p.Account.Removed:
		return []entity{p.Account}, "account", c.checkAccess(p.Account)
	case p.Domain != nil:
		return []entity{p.Domain}, "domain", c.checkDomain(p.Domain)
	case !c.isRoot():
		return []entity{c.caller.domain}, "", nil
	case p.Zone != nil:
		return []entity{p.Zone}, "zone", nil
	case p.Cluster != nil:
		return []entity{p.Cluster}, "cluster", nil
	case p.Pool != nil:
		return []entity{p.Pool}, "storagepool", nil
	case store != nil:
		return []entity{store}, "imagestore", nil
	}
	return nil, "", nil
}

type settingReply struct {
	Category     string  `json:"category"`
	Name         string  `json:"name"`
	Value        *string `json:"value,omitempty"`
	DefaultValue *string `json:"defaultvalue,omitempty"`
	Scope        string  `json:"scope,omitempty"`
	IsDynamic    bool    `json:"isdynamic"`
	Type         string  `json:"type"`
}

func (v *setting) reply(scopes []entity, word string) settingReply {
	value, kind := v.in(scopes), settingType(v.initial)
	if kind == "Decimal" && scopes != nil {
		value = factor(value).decimal()
	}
	if v.category == "Secure" && value != "" {
		value = rand.Text() // It is encrypted anew for every reply.
	}
	return settingReply{
		cmp.Or(v.category, "Advanced"), v.name, v.shown(value), v.shown(v.initial), word, !v.static, kind,
	}
}

func (v *setting) shown(value string) *string {
	if value == "" && !v.showsEmpty {
		return nil
	}
	return &value
}

func listConfigurations(c *call, p struct {
	settingScope
	Store         *imageStore `param:"imagestoreuuid"`
	Name, Keyword string
}) (reply, error) {
	scopes, word, err := p.resolve(c, p.Store)
	if err != nil {
		return reply{}, err
	}
	name, keyword := like(p.Name), like(p.Keyword)
	rows := slices.SortedFunc(maps.Values(c.settings), func(a, b *setting) int { return cmp.Compare(a.name, b.name) })
	rows = slices.DeleteFunc(rows, func(v *setting) bool {
		return !name(v.name) || !keyword(v.name, v.value) || !c.isRoot() && !v.perDomain || !v.allows(word)
	})
	return page(c, "configuration", rows, func(v *setting) settingReply { return v.reply(scopes, word) }), nil
}

func (s *Server) settingIn(name, scope string) (*setting, error) {
	switch v := s.settings[name]; {
	case v == nil:
		return nil, invalid("Config parameter with name %s doesn't exist", name)
	case !v.allows(scope):
		return nil, invalid("Invalid scope id provided for the parameter %s", name)
	default:
		return v, nil
	}
}

func updateConfiguration(c *call, p struct {
	settingScope
	Store *imageStore `param:"imagestoreuuid"`
	Name  string      `param:",required"`
	Value string      `param:",max=4096"`
}) (reply, error) {
	scopes, word, denial := p.resolve(c, p.Store)
	v, err := c.settingIn(p.Name, word)
	if err = cmp.Or(denial, err); err != nil {
		return reply{}, err
	}
	value := strings.TrimSpace(p.Value)
	kind, given := settingType(v.initial), settingType(value)
	switch {
	case kind != "String" && kind != given && (kind != "Decimal" || given != "Number"):
		return reply{}, invalid("Value [%s] is not a valid [%s].", value, kind)
	case kind == "Boolean":
		value = strings.ToLower(value)
	}
	v.set(scopes, value)
	// The reply has the global value, whatever was changed.
	return one("configuration", v.reply(nil, word)), nil
}

func resetConfiguration(c *call, p struct {
	settingScope
	Store *imageStore `param:"imagestoreid"`
	Name  string      `param:",required"`
}) (reply, error) {
	scopes, word, denial := p.resolve(c, p.Store)
	v, err := c.settingIn(p.Name, word)
	switch {
	case denial != nil || err != nil:
		return reply{}, cmp.Or(denial, err)
	case scopes == nil:
		v.value = v.initial
	case v.ratioOf(scopes[0]) != nil:
		v.set(scopes, v.value)
	default:
		delete(v.scoped, scopes[0].Base().ID)
	}
	if word != "" {
		word = strings.ToUpper(word[:1]) + word[1:]
	}
	return one("configuration", v.reply(nil, word)), nil
}

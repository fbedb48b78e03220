package simulator

import "slices"

// systemAccount returns the owner of what comes with the server.
func (s *Server) systemAccount() *account {
	return withRemoved(s, func(a *account) bool { return a.Num == 1 })[0]
}

// An osType is a guest operating system.
type osType struct {
	record
	name     string
	category *osCategory
}

type osCategory struct {
	record
	name string
}

type template struct {
	record
	owner
	tagged
	name, displayText, url string
	format, hypervisor     string
	// kind is "BUILTIN", "USER" or the like.
	kind, arch, hostTag string
	checksum            *string
	osType              *osType
	// zones holds the zones that have a copy; crossZones marks a template that was registered for all of them.
	zones      []*zone
	crossZones bool
	// size is in bytes.
	size    int64
	details map[string]string
	// status is the text of the download's state.
	status                                    string
	ready, public, featured, extractable      bool
	passwordEnabled, sshKeyEnabled            bool
	dynamicallyScalable, requiresHVM          bool
	directDownload, forKubernetes, deployAsIs bool
	// bootable is for an ISO.
	bootable bool
	// source is the image behind the volume that this template was made from, if it was made from one.
	source *template
	// userData is linked under a policy: "ALLOWOVERRIDE", "APPEND" or "DENYOVERRIDE".
	userData       *userData
	userDataPolicy string
	// sharedWith holds the accounts, and those of projects, that were given the template.
	sharedWith []*account
}

// usableBy reports whether the account may deploy the template.
func (t *template) usableBy(a *account) bool {
	return t.public || t.account == a || slices.Contains(t.sharedWith, a)
}

// availableIn reports whether the zone has a copy of the template.
func (t *template) availableIn(z *zone) bool { return slices.Contains(t.zones, z) }

type sshKeyPair struct {
	record
	owner
	// publicKey is the type and the key, without a comment.
	name, publicKey, fingerprint string
}

// findKeyPair returns the account's key pair of that name, or nil.
func (s *Server) findKeyPair(a *account, name string) *sshKeyPair {
	return first(s, func(k *sshKeyPair) bool { return k.account == a && sameName(k.name, name) })
}

// userData is registered user data.
type userData struct {
	record
	owner
	// data is in Base64; params is a comma-separated list of variable names.
	name, data, params string
	// forCNI marks a CNI configuration, which has a list of its own.
	forCNI bool
}

// Types of affinity group.
const (
	hostAffinity              = "host affinity"
	hostAntiAffinity          = "host anti-affinity"
	nonStrictHostAffinity     = "non-strict host affinity"
	nonStrictHostAntiAffinity = "non-strict host anti-affinity"
	explicitDedication        = "ExplicitDedication"
)

type affinityGroup struct {
	record
	owner
	name, description, kind string
}

// findAffinityGroup returns the account's group of that name, or nil.
func (s *Server) findAffinityGroup(a *account, name string) *affinityGroup {
	return first(s, func(g *affinityGroup) bool { return g.account == a && sameName(g.name, name) })
}

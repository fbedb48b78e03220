package simulator

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"
	"time"
)

var identityFamily = family{
	seed:     seedIdentities,
	taggable: []tagKind{taggable[*domain]("Domain"), taggable[*account]("Account"), taggable[*user]("User")},
}

// A rank is the type of a role. A command names the lowest rank that may call it.
type rank int

const (
	anyone rank = iota
	domainAdmin
	rootAdmin
)

type role struct {
	record
	name, description string
	// roleType is "Admin", "ResourceAdmin", "DomainAdmin" or "User".
	roleType string
	rank     rank
	// readOnly limits the role to commands that change nothing.
	readOnly bool
	// custom is false for the roles that come with the server. private hides a role from all but root admins.
	custom, private bool
	// rules are in the order in which they apply.
	rules []*roleRule
}

type domain struct {
	record
	tagged
	name, networkDomain string
	parent              *domain
	limits              limits
	// owner is the account that created the domain, which its tags belong to.
	owner
}

// path is the domain's place as most replies give it: "ROOT/a/b".
func (d *domain) path() string {
	if d.parent == nil {
		return d.name
	}
	return d.parent.path() + "/" + d.name
}

// storedPath is the form in the database, which some replies show: "/a/b/".
func (d *domain) storedPath() string {
	return strings.TrimPrefix(d.path(), "ROOT") + "/"
}

// contains reports whether other is this domain or lies below it.
func (d *domain) contains(other *domain) bool {
	for ; other != nil; other = other.parent {
		if other == d {
			return true
		}
	}
	return false
}

func (d *domain) String() string {
	return fmt.Sprintf(`Domain {"id":%d,"name":%q,"path":"%s","uuid":%q}`, d.Num, d.name,
		strings.ReplaceAll(d.storedPath(), "/", `\/`), d.ID)
}

// An account owns resources. A project owns its resources through an account of its own, which has no role or users.
type account struct {
	record
	tagged
	name, networkDomain string
	domain              *domain
	role                *role
	project             *project
	disabled            bool
	details             map[string]string
	limits              limits
	window              callWindow
}

func (a *account) ownerAccount() *account { return a }

func (a *account) rank() rank {
	if a.role == nil {
		return anyone
	}
	return a.role.rank
}

func (a *account) String() string {
	return fmt.Sprintf(`Account [{"accountName":%q,"id":%d,"uuid":%q}]`, a.name, a.Num, a.ID)
}

type user struct {
	record
	tagged
	account                                              *account
	name, password, email, firstName, lastName, timezone string
	disabled                                             bool
}

func (u *user) ownerAccount() *account { return u.account }

func (u *user) String() string {
	return fmt.Sprintf(`User {"id":%d,"username":%q,"uuid":%q}.`, u.Num, u.name, u.ID)
}

type apiKeyPair struct {
	record
	user              *user
	name, description string
	apiKey, secretKey string
	// A zero start or end sets no bound.
	start, end time.Time
}

func (s *Server) newAPIKeyPair(u *user) *apiKeyPair {
	randomKey := func() string {
		var key [64]byte
		rand.Read(key[:])
		return base64.RawURLEncoding.EncodeToString(key[:])
	}
	return insert(s, &apiKeyPair{user: u, apiKey: randomKey(), secretKey: randomKey()})
}

func (k *apiKeyPair) usable(now time.Time) bool {
	u := k.user
	return !u.Removed && !u.disabled && !u.account.Removed && !u.account.disabled &&
		!now.Before(k.start) && (k.end.IsZero() || now.Before(k.end))
}

type project struct {
	record
	tagged
	name, displayText string
	domain            *domain
	// account owns the project's resources and holds its limits.
	account *account
	members []*projectMember
}

// A projectMember is a whole account or, if user is set, one user of it.
type projectMember struct {
	account *account
	user    *user
	admin   bool
}

func projectAccountName(name string, d *domain) string {
	return fmt.Sprintf("PrjAcct-%s-%d", name, d.Num)
}

// newProject stores a project with its internal account and no members.
func (s *Server) newProject(name string, d *domain) *project {
	p := insert(s, &project{name: name, displayText: name, domain: d})
	p.account = insert(s, &account{name: projectAccountName(name, d), domain: d, project: p})
	return p
}

// memberFor returns the membership through which the user is in the project, or nil.
func (p *project) memberFor(u *user) *projectMember {
	for _, m := range p.members {
		if m.user == u || m.user == nil && m.account == u.account {
			return m
		}
	}
	return nil
}

// findAccount returns the live account of that name in the domain, or nil. It never finds a project's account.
func (s *Server) findAccount(name string, d *domain) *account {
	return first(s, func(a *account) bool { return a.domain == d && a.project == nil && sameName(a.name, name) })
}

func seedIdentities(s *Server) {
	adminRole := insert(s,
		&role{name: "Root Admin", description: "Default root admin role", roleType: "Admin", rank: rootAdmin})
	insert(s, &role{name: "Resource Admin", description: "Default resource admin role", roleType: "ResourceAdmin",
		rank: domainAdmin})
	insert(s, &role{name: "Domain Admin", description: "Default domain admin role", roleType: "DomainAdmin",
		rank: domainAdmin})
	insert(s, &role{name: "User", description: "Default user role", roleType: "User"})
	insert(s, &role{name: "Read-Only Admin - Default", description: "Default read-only admin role", roleType: "Admin",
		rank: rootAdmin, readOnly: true})

	s.root = insert(s, &domain{name: "ROOT"})
	// The system account is row 1 and is in no list.
	s.root.account = insert(s, &account{record: record{Removed: true}, name: "system", domain: s.root, role: adminRole})
	s.admin = insert(s, &account{name: "admin", domain: s.root, role: adminRole})
	s.adminKeys = s.newAPIKeyPair(insert(s,
		&user{account: s.admin, name: "admin", firstName: "Admin", lastName: "User", email: "admin@example.com"}))
}

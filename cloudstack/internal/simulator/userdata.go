package simulator

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
)

var userDataFamily = family{
	commands: []command{
		syncCommand("registerUserData", anyone, registerUserData).addedIn("4.18"),
		syncCommand("deleteUserData", anyone, deleteUserData).addedIn("4.18"),
		syncCommand("listUserData", anyone, listUserData).addedIn("4.18"),
	},
	settings: []setting{{name: "vm.userdata.max.length", value: "32768"}},
	cleanUp:  removeOwned[*userData],
}

var base64Text = regexp.MustCompile(`^[A-Za-z0-9+/=_\s-]*$`)

// storedUserData checks a userdata parameter and returns it as the server keeps it: padded, and on one line.
func (s *Server) storedUserData(sent string) (string, error) {
	decoded := lenientBase64(sent)
	switch limit := s.settingInt("vm.userdata.max.length"); {
	case !base64Text.MatchString(sent):
		return "", invalid("User data is not base64 encoded.")
	case len(decoded) == 0:
		return "", invalid("User data is too short.")
	case int64(len(sent)) > limit:
		return "", invalid("User data has exceeded configurable max length: %d", limit)
	}
	return base64.StdEncoding.EncodeToString(decoded), nil
}

type userDataReply struct {
	ID             string `json:"id"`
	Name           string `json:"name"`
	Data           string `json:"userdata"`
	Params         string `json:"params,omitempty"`
	HasAnnotations bool   `json:"hasannotations"`
	AccountID      string `json:"accountid,omitempty"`
	ownerFields
}

func (s *Server) userDataReply(u *userData) userDataReply {
	r := userDataReply{ID: u.ID, Name: u.name, Data: u.data, Params: u.params, ownerFields: u.ownerFields()}
	if !s.AtLeast("4.20") { // Older releases name a project's own account in place of the project.
		r.AccountID = u.account.ID
		r.ownerFields = ownerFields{Account: u.account.name, DomainID: r.DomainID, Domain: r.Domain}
	}
	return r
}

func registerUserData(c *call, p struct {
	ownerParams
	Name     string `param:",required"`
	UserData string `param:",required,max=1048576"`
	Params   string
}) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	if first(c, func(u *userData) bool { return u.owner == o && sameName(u.name, p.Name) }) != nil {
		return reply{}, invalid("A userdata with name %s already exists for this account.", p.Name)
	}
	if twin := first(c, func(u *userData) bool { return u.owner == o && u.data == p.UserData }); twin != nil {
		return reply{}, invalid("Userdata %s with same content already exists for this account.", twin.name)
	}
	data, err := c.storedUserData(p.UserData)
	if err != nil {
		return reply{}, err
	}
	u := insert(c, &userData{owner: o, name: p.Name, data: data, params: p.Params})
	return one("userdata", c.userDataReply(u)), nil
}

func deleteUserData(c *call, p struct {
	ownerParams
	UserData *userData `param:"id,required"`
}) (reply, error) {
	u := p.UserData
	o, err := c.resolveOwner(p.ownerParams)
	switch {
	case err != nil:
		return reply{}, err
	case u.Removed:
		return reply{}, o.lacks(fmt.Sprintf("A UserData with id '%d'", u.Num))
	case first(c, func(t *template) bool { return t.userData == u }) != nil:
		return reply{}, internal("Userdata %s cannot be removed as it is linked to active template/templates", u.name)
	case first(c, func(vm *instance) bool { return vm.registered == u }) != nil:
		return reply{}, internal("Userdata %s cannot be removed as it is being used by some instances", u.name)
	}
	u.Removed = true
	return success, nil
}

type userDataListParams struct {
	scopeParams
	ID      *userData
	Name    *string
	Keyword string
}

func listUserData(c *call, p userDataListParams) (reply, error) {
	return c.listStoredUserData(p, "userdata", false)
}

func (c *call) listStoredUserData(p userDataListParams, key string, forCNI bool) (reply, error) {
	// An ID does not widen the scope here.
	visible, err := c.scope(p.scopeParams, false)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(u *userData) bool {
		return u.forCNI == forCNI && visible(u.account) && nameIs(p.Name, u.name) && keyword(u.name)
	})
	slices.Reverse(rows)
	return page(c, key, rows, c.userDataReply), nil
}

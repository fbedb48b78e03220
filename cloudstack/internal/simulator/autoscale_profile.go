package simulator

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A scaleProfile describes the instances of a group.
type scaleProfile struct {
	record
	owner
	guestData
	zone                        *zone
	offering                    *serviceOffering
	template                    *template
	user                        *user
	deployParams, counterParams map[string]string
	metadata                    map[string]string
	gracePeriod                 int
	hidden                      bool
}

var deployParamNames = []string{
	"rootdisksize", "diskofferingid", "disksize", "securitygroupids", "overridediskofferingid", "keypairs",
	"affinitygroupids", "networkids",
}

// storedPairs returns a map of name and value fields as it comes back from the one text in which the server keeps it.
func storedPairs(entries paramMap) map[string]string {
	var words []string
	for _, entry := range entries {
		for _, field := range []string{"name", "value"} {
			text, sent := entry[field]
			if !sent {
				text = "null"
			}
			words = append(words, strings.Split(strings.ReplaceAll(text, "=", "&"), "&")...)
		}
	}
	for len(words) > 0 && words[len(words)-1] == "" {
		words = words[:len(words)-1]
	}
	pairs := map[string]string{}
	for i := 0; i+1 < len(words); i += 2 {
		pairs[words[i]] = words[i+1]
	}
	return pairs
}

type scaleProfileReply struct {
	ID              string            `json:"id"`
	ZoneID          string            `json:"zoneid"`
	OfferingID      string            `json:"serviceofferingid"`
	TemplateID      string            `json:"templateid"`
	DeployParams    map[string]string `json:"otherdeployparams"`
	GracePeriod     int               `json:"expungevmgraceperiod"`
	CounterParams   map[string]string `json:"counterparam"`
	UserData        string            `json:"userdata,omitempty"`
	UserDataID      string            `json:"userdataid,omitempty"`
	UserDataName    string            `json:"userdataname,omitempty"`
	UserDataPolicy  string            `json:"userdatapolicy,omitempty"`
	UserDataDetails string            `json:"userdatadetails,omitempty"`
	UserID          string            `json:"autoscaleuserid,omitempty"`
	ownerFields
}

func (f *scaleProfile) reply() scaleProfileReply {
	r := scaleProfileReply{
		ID: f.ID, ZoneID: f.zone.ID, OfferingID: f.offering.ID, TemplateID: f.template.ID, DeployParams: f.deployParams,
		GracePeriod: f.gracePeriod, CounterParams: f.counterParams, UserData: f.userData, UserDataDetails: f.variables,
		UserDataPolicy: f.template.userDataPolicy, ownerFields: f.ownerFields(),
	}
	if u := f.registered; u != nil && !u.Removed {
		r.UserDataID, r.UserDataName = u.ID, u.name
	}
	if f.user != nil {
		r.UserID = f.user.ID
	}
	return r
}

// profileSettings are the parameters that a create and an update share.
type profileSettings struct {
	userDataParams
	OtherDeployParams, CounterParam paramMap
	ExpungeVMGracePeriod            *int
	User                            *user `param:"autoscaleuserid"`
	ForDisplay                      *bool `param:",admin"`
}

func (p profileSettings) applyTo(c *call, f *scaleProfile, withUserData bool) (err error) {
	if p.OtherDeployParams != nil {
		f.deployParams = storedPairs(p.OtherDeployParams)
	}
	if p.CounterParam != nil {
		f.counterParams = storedPairs(p.CounterParam)
	}
	assign(&f.gracePeriod, p.ExpungeVMGracePeriod)
	f.user, f.hidden = cmp.Or(p.User, f.user), !valueOr(p.ForDisplay, !f.hidden)
	switch {
	case f.offering.customized:
		return invalid("Unable to use dynamic service offering in AutoScale vm profile")
	case f.template.Removed:
		return invalid("Unable to use the given template.")
	case f.gracePeriod < 0:
		return invalid("Expunge Vm Grace Period cannot be less than 0.")
	}
	for _, key := range slices.Sorted(maps.Keys(f.deployParams)) {
		if !slices.Contains(deployParamNames, key) {
			return invalid("Unsupported otherdeployparams key: %s. Supported values are [%s]", key,
				strings.Join(deployParamNames, ", "))
		}
	}
	if withUserData {
		f.guestData, err = p.guestData(c, f.template)
	}
	return err
}

func createScaleProfile(c *call, p struct {
	ownerParams
	profileSettings
	Zone     *zone            `param:"zoneid,required"`
	Offering *serviceOffering `param:"serviceofferingid,required"`
	Template *template        `param:"templateid,required"`
}) (work, error) {
	const defaultGracePeriod = 120
	o, err := c.resolveOwner(p.ownerParams)
	switch {
	case err != nil:
		return work{}, err
	case p.Zone.Removed:
		return work{}, invalid("Unable to find zone by id")
	case p.Offering.Removed:
		return work{}, invalid("Unable to find service offering by id")
	}
	f := &scaleProfile{
		owner: o, zone: p.Zone, offering: p.Offering, template: p.Template, gracePeriod: defaultGracePeriod,
		deployParams: map[string]string{}, counterParams: map[string]string{}, metadata: map[string]string{},
	}
	if err := p.applyTo(c, f, true); err != nil {
		return work{}, err
	}
	return storedAtOnce(insert(c, f), func() reply { return one("autoscalevmprofile", f.reply()) })
}

type scaleProfileID struct {
	Profile *scaleProfile `param:"id,required"`
}

func updateScaleProfile(c *call, p struct {
	scaleProfileID
	profileSettings
	Offering *serviceOffering `param:"serviceofferingid"`
	Template *template        `param:"templateid"`
}) (reply, error) {
	if err := c.checkOwned(p.Profile, "Unable to find Auto Scale Vm Profile"); err != nil {
		return reply{}, err
	}
	_, withUserData := c.Params["userdata"]
	withUserData = withUserData || p.Registered != nil || p.UserDataDetails != nil
	physical := withUserData || p.Template != nil || p.User != nil || p.CounterParam != nil ||
		p.OtherDeployParams != nil || p.ExpungeVMGracePeriod != nil
	active := first(c, func(g *scaleGroup) bool { return g.profile == p.Profile && g.state != groupDisabled })
	if physical && active != nil {
		return reply{}, invalid("The AutoScale Vm Profile can be updated only if the Vm Group it is associated with " +
			"is disabled in state")
	}
	changed := *p.Profile
	changed.offering, changed.template = cmp.Or(p.Offering, changed.offering), cmp.Or(p.Template, changed.template)
	if err := p.applyTo(c, &changed, withUserData); err != nil {
		return reply{}, err
	}
	*p.Profile = changed
	return one("autoscalevmprofile", changed.reply()), nil
}

func deleteScaleProfile(c *call, p scaleProfileID) (reply, error) {
	if err := c.checkOwned(p.Profile, "Unable to find AutoScale Vm Profile"); err != nil {
		return reply{}, err
	}
	if first(c, func(g *scaleGroup) bool { return g.profile == p.Profile }) != nil {
		return reply{}, invalid("Cannot delete AutoScale Vm Profile when it is in use by one more vm groups")
	}
	p.Profile.Removed = true
	return success, nil
}

func listScaleProfiles(c *call, p struct {
	scopeParams
	ID         *scaleProfile
	Zone       *zone            `param:"zoneid"`
	Offering   *serviceOffering `param:"serviceofferingid"`
	Template   *template        `param:"templateid"`
	ForDisplay *bool            `param:",admin"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(f *scaleProfile) bool {
		return visible(f.account) && is(p.Zone, f.zone) && is(p.Offering, f.offering) && is(p.Template, f.template) &&
			f.hidden != valueOr(p.ForDisplay, true)
	})
	slices.Reverse(rows)
	return page(c, "autoscalevmprofile", rows, (*scaleProfile).reply), nil
}

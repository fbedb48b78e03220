package simulator

// cniFamily keeps its rows in the table of user data, where forCNI marks them.
var cniFamily = family{commands: []command{
	syncCommand("registerCniConfiguration", anyone, registerCNIConfiguration).addedIn("4.21"),
	syncCommand("deleteCniConfiguration", anyone, deleteUserData).addedIn("4.21"),
	syncCommand("listCniConfiguration", anyone, func(c *call, p userDataListParams) (reply, error) {
		return c.listStoredUserData(p, "cniconfig", true)
	}).addedIn("4.21"),
}}

// registerCNIConfiguration accepts the same content twice, unlike registerUserData.
func registerCNIConfiguration(c *call, p struct {
	ownerParams
	Name      string `param:",required"`
	CNIConfig string `param:",max=1048576"`
	Params    string
}) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	if first(c, func(u *userData) bool { return u.owner == o && sameName(u.name, p.Name) }) != nil {
		return reply{}, invalid("A userdata with name %s already exists for this account.", p.Name)
	}
	data, err := c.storedUserData(p.CNIConfig)
	if err != nil {
		return reply{}, err
	}
	u := insert(c, &userData{owner: o, name: p.Name, data: data, params: p.Params, forCNI: true})
	return one("cniconfig", c.userDataReply(u)), nil
}

package simulator

import "fmt"

var routerFamily = family{
	commands: []command{syncCommand("listRouters", domainAdmin, listRouters)},
	network: networkHooks{
		implemented: func(s *Server, n *network) error {
			if n.vpc == nil && n.offering.offers("Dhcp") && s.routerOf(n) == nil {
				insert(s, &router{owner: n.owner, network: n})
			}
			return nil
		},
		vpcStarted: func(s *Server, v *vpc) error {
			insert(s, &router{owner: v.owner, vpc: v})
			return nil
		},
		deleted:    func(s *Server, n *network) { s.eraseRouters(func(r *router) bool { return r.network == n }) },
		vpcDeleted: func(s *Server, v *vpc) { s.eraseRouters(func(r *router) bool { return r.vpc == v }) },
	},
}

// A router is the virtual router of either a network or a VPC.
type router struct {
	record
	owner
	network  *network
	vpc      *vpc
	starting bool
}

func (s *Server) routerOf(n *network) *router {
	return first(s, func(r *router) bool { return r.network == n || n.vpc != nil && r.vpc == n.vpc })
}

func (s *Server) eraseRouters(match func(*router) bool) {
	for _, r := range where(s, match) {
		erase(s, r)
	}
}

// routerStarting reports whether the network's router refuses rules. A job that sends it one then fails with a 530.
func (s *Server) routerStarting(n *network) bool {
	r := s.routerOf(n)
	return r != nil && r.starting
}

// StartRouter keeps the router of a network in the state Starting until finish is called. A network that had no
// router is Implementing meanwhile, as during the start of its first instance.
func (s *Server) StartRouter(networkID string) (finish func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := find[*network](s, networkID)
	if n == nil {
		return nil, fmt.Errorf("there is no network %s", networkID)
	}
	isFirst := n.state == networkAllocated
	if err := s.implementNetwork(n); err != nil {
		return nil, err
	}
	r, state := s.routerOf(n), n.state
	if r == nil {
		return nil, fmt.Errorf("the network %s has no router", networkID)
	}
	if r.starting = true; isFirst {
		n.state = "Implementing"
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.starting, n.state = false, state
	}, nil
}

type routerReply struct {
	ID             string `json:"id"`
	Name           string `json:"name"`
	State          string `json:"state"`
	GuestNetworkID string `json:"guestnetworkid,omitempty"`
	VPCID          string `json:"vpcid,omitempty"`
}

func (r *router) reply() routerReply {
	out := routerReply{ID: r.ID, Name: fmt.Sprintf("r-%d-QA", r.Num), State: "Running"}
	if r.starting {
		out.State = "Starting"
	}
	if r.vpc != nil {
		out.VPCID = r.vpc.ID
	} else {
		out.GuestNetworkID = r.network.ID
	}
	return out
}

func listRouters(c *call, p struct {
	scopeParams
	Network *network `param:"networkid"`
	VPC     *vpc     `param:"vpcid"`
	// Routers take no room on hosts here, so none matches this.
	Host *host `param:"hostid"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, false)
	if err != nil {
		return reply{}, err
	}
	rows := where(c, func(r *router) bool {
		return p.Host == nil && visible(r.account) && is(p.VPC, r.vpc) &&
			(p.Network == nil || c.routerOf(p.Network) == r)
	})
	return page(c, "router", rows, (*router).reply), nil
}

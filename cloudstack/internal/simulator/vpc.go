package simulator

import (
	"fmt"
	"net/netip"
	"slices"
)

type vpcOffering struct {
	record
	name, displayText       string
	services                []string
	redundant, conserveMode bool
	// custom is false for the offerings that come with CloudStack.
	custom, disabled, dualStack bool
	offeringSettings
}

type vpc struct {
	record
	tagged
	owner
	name, displayText, networkDomain string
	zone                             *zone
	offering                         *vpcOffering
	// cidr keeps the host bits that it was sent with.
	cidr netip.Prefix
}

func (v *vpc) String() string {
	return fmt.Sprintf(`VPC {"id":%d,"name":%q,"uuid":%q}`, v.Num, v.name, v.ID)
}

func (s *Server) tiers(v *vpc) []*network {
	return where(s, func(n *network) bool { return n.vpc == v })
}

func (s *Server) startVPC(v *vpc) error {
	for _, f := range s.families {
		if f.network.vpcStarted != nil {
			if err := f.network.vpcStarted(s, v); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeVPC deletes a VPC with its addresses and ACL lists.
func (s *Server) removeVPC(v *vpc) {
	for _, f := range slices.Backward(s.families) {
		if f.network.vpcDeleted != nil {
			f.network.vpcDeleted(s, v)
		}
	}
	for _, list := range where(s, func(l *aclList) bool { return l.vpc == v }) {
		s.removeACLList(list)
	}
	v.Removed, v.tags = true, nil
}

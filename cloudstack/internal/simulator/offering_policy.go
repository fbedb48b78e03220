package simulator

import "strconv"

// storagePolicyKey is the detail in which an offering keeps its policy's row number.
const storagePolicyKey = "storagepolicy"

// A storagePolicy is a vSphere storage policy.
type storagePolicy struct {
	record
	name, vCenterID string
	zone            *zone
}

// seedStoragePolicies also adds the list command, which belongs to the VMware plugin.
func seedStoragePolicies(s *Server) {
	for _, name := range s.options.StoragePolicies {
		insert(s, &storagePolicy{name: name, vCenterID: newUUID(), zone: s.zone})
	}
	if len(s.options.StoragePolicies) > 0 {
		list := syncCommand("listVsphereStoragePolicies", rootAdmin, listStoragePolicies)
		s.commands[list.name] = &list
	}
}

type storagePolicyReply struct {
	ID       string `json:"id"`
	ZoneID   string `json:"zoneid"`
	PolicyID string `json:"policyid"`
	Name     string `json:"name"`
}

func listStoragePolicies(c *call, p struct {
	Zone *zone `param:"zoneid"`
}) (reply, error) {
	if p.Zone == nil || p.Zone.Removed {
		return reply{}, failure(codeInvalid, "Unable to find zone by ID: null")
	}
	rows := each(where(c, func(v *storagePolicy) bool { return v.zone == p.Zone }),
		func(v *storagePolicy) storagePolicyReply {
			return storagePolicyReply{v.ID, v.zone.ID, v.vCenterID, v.name}
		})
	return listOf("StoragePolicy", len(rows), rows), nil
}

// showPolicy adds an offering's policy to the details of its reply, and returns its name. Only admins see either.
func (c *call) showPolicy(o *offering, details map[string]string) string {
	if o.policy == nil || !c.isAdmin() {
		return ""
	}
	details[storagePolicyKey] = strconv.FormatInt(o.policy.Num, 10)
	return o.policy.name
}

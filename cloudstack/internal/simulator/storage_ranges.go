package simulator

import "cmp"

var storageRangeFamily = family{commands: []command{
	syncCommand("listStorageNetworkIpRange", rootAdmin, listStorageRanges),
	jobCommand("createStorageNetworkIpRange", rootAdmin, createStorageRange),
	jobCommand("updateStorageNetworkIpRange", rootAdmin, updateStorageRange),
	jobCommand("deleteStorageNetworkIpRange", rootAdmin, deleteStorageRange),
}}

const storageRangeKey = "storagenetworkiprange"

type storageRange struct {
	record
	pod              *pod
	gateway, netmask string
	span             addressSpan
	vlan             *int
}

type storageRangeReply struct {
	ID        string `json:"id"`
	VLAN      *int   `json:"vlan,omitempty"`
	PodID     string `json:"podid,omitempty"`
	StartIP   string `json:"startip"`
	EndIP     string `json:"endip"`
	Gateway   string `json:"gateway"`
	NetworkID string `json:"networkid,omitempty"`
	Netmask   string `json:"netmask"`
	ZoneID    string `json:"zoneid,omitempty"`
}

func (r *storageRange) reply() storageRangeReply {
	return storageRangeReply{
		ID: r.ID, VLAN: r.vlan, PodID: r.pod.ID, StartIP: r.span.first.String(), EndIP: r.span.last.String(),
		Gateway: r.gateway, NetworkID: r.pod.zone.storageNetworkID, Netmask: r.netmask, ZoneID: r.pod.zone.ID,
	}
}

func listStorageRanges(c *call, p struct {
	ID   *storageRange
	Pod  *pod  `param:"podid"`
	Zone *zone `param:"zoneid"`
}) (reply, error) {
	rows := narrow(c, p.ID, func(r *storageRange) bool { return is(p.Pod, r.pod) && is(p.Zone, r.pod.zone) })
	return listOf(storageRangeKey, len(rows), each(rows, (*storageRange).reply)), nil
}

// checkStorageSpan compares a span with all ranges of the pod, also with the one that an update would move.
func (s *Server) checkStorageSpan(p *pod, span addressSpan) error {
	const refusal = "The Storage network Start IP and endIP address range overlap with private IP :%s - %s"
	if r := p.overlapping(span); r != nil {
		return failure(codeInternal, refusal, r.StartIP, r.EndIP)
	}
	if r := first(s, func(r *storageRange) bool { return r.pod == p && r.span.overlaps(span) }); r != nil {
		return failure(codeInternal, refusal, r.span.first, r.span.last)
	}
	return nil
}

func createStorageRange(c *call, p struct {
	Pod                       *pod   `param:"podid,required"`
	Gateway, Netmask, StartIP string `param:",required"`
	EndIP                     string
	VLAN                      *int
}) (reply, error) {
	if p.Pod.Removed {
		return reply{}, internal("Cannot find pod %d", p.Pod.Num)
	}
	span := spanOf(p.StartIP, cmp.Or(p.EndIP, p.StartIP))
	if err := c.checkStorageSpan(p.Pod, span); err != nil {
		return reply{}, err
	}
	r := insert(c, &storageRange{pod: p.Pod, gateway: p.Gateway, netmask: p.Netmask, span: span, vlan: p.VLAN})
	fields := r.reply()
	fields.PodID, fields.NetworkID, fields.ZoneID = "", "", ""
	return one(storageRangeKey, fields), nil
}

func (s *Server) checkStorageRangeUnused(r *storageRange) error {
	if first(s, func(vm *systemVM) bool { return vm.storageRange == r }) != nil {
		return internal("Below IP of range %d is still in use:%s,", r.Num, r.span.first)
	}
	return nil
}

func updateStorageRange(c *call, p struct {
	Range          *storageRange `param:"id,required"`
	StartIP, EndIP string
	Netmask        *string
	VLAN           *int
}) (reply, error) {
	r := p.Range
	if err := c.checkStorageRangeUnused(r); err != nil {
		return reply{}, err
	}
	if p.StartIP != "" || p.EndIP != "" {
		span := spanOf(cmp.Or(p.StartIP, r.span.first.String()), cmp.Or(p.EndIP, r.span.last.String()))
		if err := c.checkStorageSpan(r.pod, span); err != nil {
			return reply{}, err
		}
		r.span = span
	}
	assign(&r.netmask, p.Netmask)
	r.vlan = cmp.Or(p.VLAN, r.vlan)
	return one(storageRangeKey, r.reply()), nil
}

func deleteStorageRange(c *call, p struct {
	Range *storageRange `param:"id,required"`
}) (reply, error) {
	if err := c.checkStorageRangeUnused(p.Range); err != nil {
		return reply{}, err
	}
	erase(c, p.Range)
	return success, nil
}

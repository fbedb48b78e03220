package simulator

// unmodelledFamily answers the lists of kinds that cannot be created here, so that they are always empty.
var unmodelledFamily = family{commands: []command{
	syncCommand("listWebhooks", anyone, listNothing).addedIn("4.20"),
	syncCommand("listKMSKeys", anyone, listNothing).addedIn("4.23"),

	syncCommand("listIpv4SubnetsForZone", rootAdmin, listNothing).addedIn("4.20"),
	syncCommand("listBgpPeers", rootAdmin, listBGPPeers).addedIn("4.20"),
	syncCommand("listDedicatedGuestVlanRanges", rootAdmin, listNothing),
}}

func listNothing(*call, struct{}) (reply, error) { return listOf[struct{}]("", 0, nil), nil }

func listBGPPeers(c *call, p struct {
	ownerParams
	Zone        *zone `param:"zoneid"`
	IsDedicated *bool
}) (reply, error) {
	if p.IsDedicated == nil && p.Zone == nil && (p.Account != nil || p.Project != nil) {
		return reply{}, invalid("zoneId is required when list BGP peers for an account.")
	}
	return listNothing(c, struct{}{})
}

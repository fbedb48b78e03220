package simulator

func init() {
	families = append(families, &siteToSiteFamily, &remoteAccessFamily, &privateGatewayFamily,
		&internalBalancerFamily, &vpcOfferingFamily)
}

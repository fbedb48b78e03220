package simulator

func init() {
	families = append(families, &siteToSiteFamily, &remoteAccessFamily)
}

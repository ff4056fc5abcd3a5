"""What the three ways in (api, lti and web) share."""

//! The ids that Novu knows for built-in tools, prebuilt skills and MCP servers.

pub(crate) const TOOLS: [&str; 8] =
    ["bash", "read", "write", "edit", "glob", "grep", "web_fetch", "web_search"];
pub(crate) const SKILLS: [&str; 4] = ["pptx", "xlsx", "docx", "pdf"];

const DCR: &str = "\
    ahrefs airops airtable airwallex-developer amplitude apollo-io atlassian-rovo attio axiom better-stack
    biorender bitly brex buildkite canva cb-insights clarify close cloudflare cloudflare-developer-platform
    cloudinary consensus contentsquare context7 craft datadog day-ai descript digits egnyte enterpret
    era-context eraser euler exa fireflies gitlab grafana honeycomb hugging-face incident-io jam jentic
    jotform ketryx launchdarkly linear lucid magic-patterns make mintlify miro mixpanel monday-com
    monte-carlo motherduck motion-creative-analytics neon netlify new-relic notion omni-analytics otter-ai
    planetscale polar-analytics posthog postman pulumi pylon railway replicate sanity scholar-gateway scite
    semgrep sentry sourcegraph stripe stytch supabase supermetrics-marketing-analytics tavily
    three-js-3d-viewer todoist udemy-business unthread webflow windsor-ai wix wordpress-com zapier";

const PROVIDER_MANAGED: &str = "\
    adisinsight adobe-experience-manager adobe-for-creativity adobe-journey-optimizer adobe-marketing-agent
    aiera alma asana aura aurora aws-marketplace base44 bigdata-com box calendly campfire candid carta
    cdata-connect-ai chronograph circleback clay clickup cocounsel-legal coindesk common-room coupler-io
    courtlistener crossbeam d-b-risk-analytics daloopa datasite definely descrybe-legal-engine devrev
    docuseal docusign dovetail dropbox everlaw factset-ai-ready-data fathom fellow-ai fever-event-discovery
    figma fiscal-ai fmp g2 gainsight gamma gmail google-calendar google-cloud-bigquery google-compute-engine
    google-drive govtribe grain granola guidepoint guru gusto harmonic harness-io harvey hubspot ibisworld
    ice-data-services ifttt imanage-work indeed instacart interactive-brokers intercom intuit-credit-karma
    intuit-mailchimp intuit-turbotax ironclad-contracts klarity klaviyo krisp lawve-ai legal-data-hunter
    legalzoom lilt local-falcon lorikeet lseg lumin lunarcrush lusha mailerlite medidata melon mem mercury
    metaview microsoft-365 midpage-legal-research moodys morningstar msci mt-newswires netdocuments
    orion-by-gravity outreach owkin pagerduty pandadoc paypal pdf-viewer peec-ai phoenix-by-hg-insights
    pitchbook-premium plaid play-sheet-music playmcp privacy-com process-street quartr quo ramp razorpay
    read-ai resy rillet s-p-global semrush send shapes shopify signnow similarweb slack solve-intelligence
    splice sprouts-data-intelligence square superhuman-mail surveymonkey sybill synapse-org synthesize-bio
    tango third-bridge thoughtspot-spotter ticket-tailor tldv topcounsel-by-the-l-suite trellis
    trimble-sketchup tropic vercel verisk-underwriting-intelligence verisk-xactrestore vibe-prospecting
    workable xero yardi-virtuoso zocks zoho-books zoho-crm zoho-desk zoho-projects zoom-for-claude zoominfo";

/// How subscribers authorise an MCP server, or `None` for one that is not in the catalog.
pub(crate) fn auth_mode(mcp_id: &str) -> Option<&'static str> {
    let modes = [("novu-app", "github"), ("dcr", DCR), ("provider-managed", PROVIDER_MANAGED)];
    modes.into_iter().find(|(_, ids)| ids.split_whitespace().any(|id| id == mcp_id)).map(|(mode, _)| mode)
}

// The API's models, for the page's type comments. .ci/run generates them from the OpenAPI document.
type Schema = import("../../.types/api").components["schemas"];

// Types that most of the page's files use.
type Child = import("../../service/fnnlab_service/web/static/lib/dom.js").Child;
type Control = import("../../service/fnnlab_service/web/static/lib/controls.js").Control;
type Notice = import("../../service/fnnlab_service/web/static/lib/controls.js").Notice;
type Feed = import("../../service/fnnlab_service/web/static/lab/feed.js").Feed;
type Heatmap = import("../../service/fnnlab_service/web/static/lib/tensors.js").Heatmap;
type State = Record<string, any>;

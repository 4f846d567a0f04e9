import { dispatch, launch } from "./lib/cli/mod.ts";

launch(dispatch);

import { dispatch } from "./lib/cli/command_line.ts";
import { launch } from "./lib/cli/launch.ts";

launch(dispatch);

import * as toolspan from "toolspan";
import exported from "../../../desk.json";
import { onServer } from "../../../job.mjs";

export async function POST(request) {
  return Response.json(await onServer(toolspan, exported, await request.json()));
}

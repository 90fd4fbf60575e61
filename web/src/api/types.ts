// schema.d.ts is generated from the server's OpenAPI document by `npm run types`.
import type { components } from "./schema";

type Schemas = components["schemas"];

export type Action = Schemas["Action"];
export type Callout = Schemas["Callout"];
export type Column = Schemas["Column"];
export type ColumnGraph = Schemas["ColumnLineage"];
export type DraftRequest = Schemas["DraftRequest"];
export type DraftFindings = Schemas["Draft"];
export type ErrorDetail = Schemas["Error"];
export type Failure = Schemas["Failure"];
export type Kind = Schemas["Kind"];
export type LakeNode = Schemas["Node"];
export type LoadRequest = Schemas["LoadRequest"];
export type Message = Schemas["Message"];
export type Policy = Schemas["Policy"];
export type Quality = Schemas["Quality"];
export type Refresh = Schemas["Refresh"];
export type Report = Schemas["Report"];
export type Rows = Schemas["Rows"];
export type Run = Schemas["Run"];
export type RunRequest = Schemas["RunRequest"];
export type RunStatus = Schemas["RunStatus"];
export type RunSummary = Schemas["RunSummary"];
export type Schedule = Schemas["Schedule"];
export type ScheduleRequest = Schemas["ScheduleRequest"];
export type Settings = Schemas["Settings"];
export type SqlResponse = Schemas["SqlResponse"];
export type StepStatus = Schemas["StepStatus"];
export type Trigger = Schemas["Trigger"];
export type View = Schemas["View"];
export type ViewDefinition = Schemas["ViewDefinition"];
export type ViewReport = Schemas["ViewReport"];
export type Weekday = Schemas["Weekday"];

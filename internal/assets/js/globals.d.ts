// What WebMCP and htmx add to the platform.

interface ModelContext extends Partial<EventTarget> {
  registerTool(tool: object, options: { signal: AbortSignal; exposedTo?: string[] }): Promise<void> | undefined;
}

declare var ModelContext: (new () => ModelContext) | undefined;

interface Document {
  modelContext?: ModelContext;
}

interface SubmitEvent {
  agentInvoked?: boolean;
  respondWith(result: Promise<unknown>): void;
}

interface Window {
  htmx?: { process(element: Element): void };
  [key: symbol]: unknown;
}

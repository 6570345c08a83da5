// Without validatorUrl: null, Swagger UI sends the document's address to its makers.
SwaggerUIBundle({ url: "/openapi.json", dom_id: "#docs", validatorUrl: null, defaultModelsExpandDepth: 0 });

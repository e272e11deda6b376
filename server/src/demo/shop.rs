//! The demo's system: a small shop, as a real MCP server. It keeps its orders in memory.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use axum::{
    Json, Router,
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::post,
};
use bawwab_model::{
    ToolResult,
    rpc::{ErrorCode, Message, Outcome, Request},
};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

/// Serves the demo's tools for orders, customers and suppliers.
#[derive(Clone)]
pub struct Shop {
    orders: Arc<Mutex<Vec<Order>>>,
    is_revised: Arc<AtomicBool>,
}

#[derive(Serialize)]
struct Order {
    id: &'static str,
    item: &'static str,
    currency: &'static str,
    total: f64,
    refunded: f64,
}

impl Shop {
    pub fn stocked() -> Self {
        let order = |id, item, total| Order { id, item, currency: "AED", total, refunded: 0.0 };
        let orders = vec![
            order("ORD-20417", "Brass coffee pot", 180.0),
            order("ORD-20418", "Wool rug, 2 by 3 metres", 1250.0),
            order("ORD-20419", "Six tea glasses", 64.5),
        ];
        Self { orders: Arc::new(Mutex::new(orders)), is_revised: Arc::default() }
    }

    /// From now on it describes one tool differently, as a server's new release may.
    pub fn revise(&self) {
        self.is_revised.store(true, Ordering::Relaxed);
    }

    pub fn router(self) -> Router {
        Router::new().route("/mcp", post(async move |Json(sent): Json<Value>| self.receive(sent)))
    }

    fn receive(&self, sent: Value) -> Response {
        let Ok(Message::Request(request)) = Message::read(sent) else {
            return StatusCode::ACCEPTED.into_response();
        };
        let outcome = self.answer(&request);
        Json(Message::Response { id: request.id, outcome }).into_response()
    }

    fn answer(&self, request: &Request) -> Outcome {
        match request.method.as_str() {
            "initialize" => Ok(json!({
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "shop", "version": "1"},
            })),
            "tools/list" => {
                let tools =
                    self.tools().map_err(|it| ErrorCode::Internal.because(it.to_string()))?;
                Ok(json!({"tools": tools}))
            }
            "tools/call" => {
                let arguments = request.params.get("arguments").unwrap_or_default();
                Ok(json!(result_of(self.run(request.text("name")?, arguments))))
            }
            _ => Err(request.unknown_method()),
        }
    }

    fn tools(&self) -> serde_json::Result<Vec<Value>> {
        let mut tools: Vec<Value> = serde_json::from_str(include_str!("shop.json"))?;
        if self.is_revised.load(Ordering::Relaxed) {
            let revised: Value = serde_json::from_str(include_str!("shop_revised.json"))?;
            tools.retain(|tool| tool.get("name") != revised.get("name"));
            tools.push(revised);
        }
        Ok(tools)
    }

    fn run(&self, tool: &str, arguments: &Value) -> Result<Value, &'static str> {
        let mut orders = self.orders.lock();
        if tool == "orders.list" {
            return Ok(json!({"orders": *orders}));
        } else if tool == "suppliers.pay" {
            return Ok(json!({"paid": arguments.get("invoice")}));
        }
        let id = arguments.get("order_id").and_then(Value::as_str);
        let order = orders.iter_mut().find(|order| Some(order.id) == id);
        let order = order.ok_or("There is no such order.")?;
        match tool {
            "orders.get" => Ok(json!(order)),
            "orders.refund" => {
                let amount = arguments.get("amount").and_then(Value::as_f64);
                let fits = |amount: &f64| *amount > 0.0 && order.refunded + amount <= order.total;
                order.refunded +=
                    amount.filter(fits).ok_or("That is more than is left to refund.")?;
                Ok(json!(order))
            }
            "orders.delete" => {
                orders.retain(|order| Some(order.id) != id);
                Ok(json!({"deleted": id}))
            }
            "customers.notify" => Ok(json!({"notified": id})),
            _ => Err("There is no such tool."),
        }
    }
}

fn result_of(done: Result<Value, &str>) -> ToolResult {
    let result = ToolResult { is_error: Some(done.is_err()), ..ToolResult::default() };
    match done {
        Ok(found) => ToolResult { structured_content: Some(found.clone()), ..result }
            .with_text(found.to_string()),
        Err(why) => result.with_text(why),
    }
}

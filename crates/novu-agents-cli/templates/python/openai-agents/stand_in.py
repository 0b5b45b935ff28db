"""A scripted model, for the tests and for trying the agent with no key."""

from uuid import uuid4

from agents.testing import ModelCall, ModelStep, ScriptedModel, assistant_message, function_call

import shop


def stand_in() -> ScriptedModel:
    def respond(call: ModelCall) -> ModelStep:
        # The model uses each step up, so this one adds the next.
        model.enqueue(ModelStep.respond(respond))
        last = dict(call.input[-1]) if isinstance(call.input, list) else {"content": call.input}
        if last.get("type") == "function_call_output":
            output = assistant_message(str(last["output"]), item_id=uuid4().hex)
        elif (order := shop.find_order(str(last.get("content")))) is not None:
            output = function_call("refund", {"order": order}, call_id=uuid4().hex)
        else:
            question = "Which order should I refund? I only follow a script until you set MODEL."
            output = assistant_message(question, item_id=uuid4().hex)
        return ModelStep(output=[output])

    model = ScriptedModel([ModelStep.respond(respond)])
    return model

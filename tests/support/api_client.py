from django.test import Client


class ApiClient:
    def __init__(self, token):
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    def __call__(self, method, path, body=None, status=200):
        send = getattr(self.client, method)
        response = send(f"/api/{path}") if body is None else send(f"/api/{path}", body, "application/json")
        assert response.status_code == status, response.content
        return response.json() if response.content else None
